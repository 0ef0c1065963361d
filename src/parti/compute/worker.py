"""The far side of `isolation`. It imports next to nothing, because every first job waits for it."""

import faulthandler
import os
import pickle
import sys

from parti.errors import PartiError

ORPHAN_FACTOR = 30
"""A hung worker whose caller was killed ends itself after this many times its patience."""


def serve() -> None:
    """Answer requests until the caller closes the pipe."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # native libraries print, and standard error is discarded

    def reply(kind: str, value: object) -> None:
        pickle.dump((kind, value), replies, protocol=5)
        replies.flush()

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            sys.path[:] = pickle.load(sys.stdin.buffer)
            produce, arguments, patience = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(ORPHAN_FACTOR * max(patience, 2), exit=True)
            for item in produce(*arguments):
                reply("item", item)
                faulthandler.dump_traceback_later(ORPHAN_FACTOR * max(patience, 2), exit=True)
            reply("done", None)
        except PartiError as error:
            reply("refused", str(error))
        except MemoryError:
            reply("failed", "ran out of memory")
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
            reply("failed", f"failed ({cause})")
        faulthandler.cancel_dump_traceback_later()
        arguments = item = None
