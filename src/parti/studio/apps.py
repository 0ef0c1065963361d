"""The owner's app, which can do everything, and the jurors', which can only pick."""

import mimetypes
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from parti.errors import PartiError
from parti.studio.context import Studio, TheStudy
from parti.studio.routes import buildings, designs, files, gardens, generating, jury, picking, survey

_WEB = Path(__file__).parent / "web"


def owner_app(studio: Studio) -> FastAPI:
    """Every screen. It is served on loopback only."""
    app = _app(studio)
    for routes in (survey, designs, files, generating, buildings, gardens, jury):
        app.include_router(routes.router, prefix="/api")
    app.include_router(picking.router, prefix="/api/pick", dependencies=[Depends(_named_juror)])

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(_WEB / "studio.html")

    @app.get("/three.js")
    def three() -> FileResponse:
        # NiceGUI's wheel carries three.js with its loaders. Nothing else of it is used.
        bundle = distribution("nicegui").locate_file("nicegui/elements/scene/dist/index.js")
        return FileResponse(str(bundle), media_type="text/javascript")

    return app


def juror_app(studio: Studio) -> FastAPI:
    """The ballots behind each juror's private link. No other route exists here."""
    app = _app(studio)
    app.include_router(picking.router, prefix="/{token}/api/pick", dependencies=[Depends(_linked_juror)])

    @app.get("/{token}/", dependencies=[Depends(_linked_juror)])
    def page() -> FileResponse:
        return FileResponse(_WEB / "juror.html")

    return app


async def _named_juror(request: Request, juror: Annotated[str, Query(max_length=300)]) -> None:
    request.state.juror = juror


def _linked_juror(request: Request, token: str, study: TheStudy) -> None:
    request.state.juror = study.jury.juror_with_token(token)
    if request.state.juror is None:
        raise HTTPException(404, "This link does not work. Ask for a new one.")


def _app(studio: Studio) -> FastAPI:
    app = FastAPI(title="Parti", openapi_url=None)
    app.state.studio = studio
    mimetypes.add_type(
        "text/javascript", ".js"
    )  # Windows' registry may say text/plain, which browsers refuse
    app.mount("/web", StaticFiles(directory=_WEB))

    @app.exception_handler(PartiError)
    def refuse(_: Request, error: PartiError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(OSError)
    def fail(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": f"The disk could not be used: {error.strerror}."}, 500)

    @app.exception_handler(RequestValidationError)
    def reject(_: Request, error: RequestValidationError) -> JSONResponse:
        causes = [f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors()]
        return JSONResponse({"detail": "; ".join(causes[:3])}, 422)

    return app
