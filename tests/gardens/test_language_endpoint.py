"""Reading and reviewing through a real HTTP server on this machine, whose replies each test sets."""

import json
import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema
import pytest

from parti.gardens.brief.vocabulary import load_vocabulary
from parti.gardens.language import endpoint

KEY = "sk-test-0123456789abcdef"
TEXT = "荷花池边的六角亭，不要桥"
READING = {"category": "ting_hexagonal", "wanted": ["lotus", "pond"], "unwanted": ["bridge"], "season": None}
SOUND = {"failed": [], "missing": [], "unasked": []}


def says(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}}]}, {}


def fails(status, message="", **headers):
    return status, {"error": {"message": message}}, headers


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if reply is None:
            server.closing.wait()
            return
        status, body, headers = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Start a server and set it as the endpoint. Its last reply repeats, and None is silence."""
    servers = []

    def start(*replies):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.replies, server.requests, server.closing = replies, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        monkeypatch.setenv("PARTI_LLM_URL", server.url)
        return server

    monkeypatch.setattr(endpoint, "_FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setenv("PARTI_LLM_MODEL", "writer")
    monkeypatch.setenv("PARTI_LLM_KEY", KEY)
    for name in ("URL", "REVIEWER", "TIMEOUT"):
        monkeypatch.delenv(f"PARTI_LLM_{name}", raising=False)
    yield start
    for server in servers:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def read(parti):
    return lambda *options, status=0: parti(
        "gardens", "brief", TEXT, "--reader", "endpoint", "--json", *options, status=status
    )


def test_the_request_carries_the_knowledge_base_and_a_strict_schema(serve, read):
    server = serve(says(READING))
    brief = read()
    assert (brief["category"], brief["wanted"], brief["warnings"]) == (
        "ting_hexagonal",
        ["lotus", "pond"],
        [],
    )
    assert brief["prompt"].startswith("jn_ting_hexagonal; ")
    (request,) = server.requests
    assert (request["path"], request["model"], request["key"]) == (
        "/v1/chat/completions",
        "writer",
        f"Bearer {KEY}",
    )
    system, *examples, question = request["messages"]
    vocabulary = load_vocabulary()
    assert all(id in system["content"] for id in (*vocabulary.ids("category"), *vocabulary.ids("element")))
    assert question["content"].startswith(TEXT) and question["content"].endswith("no bridge")
    schema = request["response_format"]["json_schema"]["schema"]
    assert schema["required"] == list(schema["properties"]) and schema["additionalProperties"] is False
    assert len(examples) == 12 and "gazebo" in examples[0]["content"]
    for answer in examples[1::2]:
        jsonschema.validate(json.loads(answer["content"]), schema)


def test_nothing_is_sent_unless_a_model_is_asked_for_and_an_endpoint_is_set(serve, parti, read, monkeypatch):
    server = serve(says(READING))
    assert parti("gardens", "brief", TEXT, "--json")["category"] == "ting_hexagonal"
    assert parti("gardens", "review", TEXT, "--json")["findings"] == []
    monkeypatch.delenv("PARTI_LLM_URL")
    assert "No endpoint is set" in read(status=1).stderr
    assert server.requests == []


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(serve, read, monkeypatch):
    proxy = serve(says(READING))
    serve(says(READING))
    for name, value in (("http_proxy", proxy.url), ("no_proxy", ""), ("NO_PROXY", "")):
        monkeypatch.setenv(name, value)
    read()
    assert proxy.requests == []


def test_an_answer_in_a_code_fence_after_reasoning_is_read(serve, read):
    serve(says(f"<think>{{hm}}</think>```json\n{json.dumps(READING)}\n```"))
    assert read()["unwanted"] == ["bridge"]


def test_a_failed_answer_goes_back_once_with_the_findings(serve, read):
    wrong = says(READING | {"wanted": ["lotuses"]})
    server = serve(wrong, says(READING))
    assert read()["wanted"] == ["lotus", "pond"]
    assert "Did you mean 'lotus'" in server.requests[1]["messages"][-1]["content"]
    server = serve(wrong)
    assert "no usable reading" in read(status=1).stderr
    assert len(server.requests) == 2


def test_a_second_model_reviews(serve, read, monkeypatch):
    monkeypatch.setenv("PARTI_LLM_REVIEWER", "endpoint:critic")
    short, verdict = says(READING | {"wanted": ["pond"]}), says(SOUND | {"missing": ["lotus", "pond"]})
    server = serve(short, verdict, says(READING), says(SOUND))
    assert read()["wanted"] == ["lotus", "pond"]
    assert [request["model"] for request in server.requests] == ["writer", "critic"] * 2
    findings = server.requests[2]["messages"][-1]["content"]
    assert "asks for lotus" in findings and "asks for pond" not in findings

    serve(short, verdict, says({"category": "off-domain"}))
    brief = read()
    assert brief["wanted"] == ["pond"] and "asks for lotus" in brief["warnings"][0]


def test_anyones_prompt_is_reviewed_by_the_rules_and_a_model(serve, parti):
    prompt = parti("gardens", "review", TEXT, "--json")["prompt"].replace("jn_ting_hexagonal", "jn_fang_boat")
    serve(says(SOUND | {"failed": ["trigger"]}))
    *rules, model = parti("gardens", "review", TEXT, "--prompt", prompt, "--reviewer", "endpoint", "--json")[
        "findings"
    ]
    assert "jn_fang_boat" in rules[0] and "reviewing model" in model


def test_a_building_that_the_rules_read_otherwise_is_pointed_out(serve, read):
    serve(says(READING | {"category": "fang_boat"}))
    assert "the rules as ting_hexagonal" in read()["warnings"][-1]


def test_passing_failures_are_tried_again(serve, read, monkeypatch):
    server = serve(fails(503), fails(429, Retry_After="0"), says(READING))
    assert read()["category"] == "ting_hexagonal" and len(server.requests) == 3
    server = serve(fails(429, Retry_After="600"))
    assert "wait of 600 s" in read(status=1).stderr and len(server.requests) == 1
    serve(None)
    monkeypatch.setenv("PARTI_LLM_TIMEOUT", "0.05")
    assert "no answer within 0.05 s (PARTI_LLM_TIMEOUT), in 3 attempts" in read(status=1).stderr


def test_a_server_that_is_not_running_is_named(serve, read, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("PARTI_LLM_URL", f"http://{place}/v1")
        monkeypatch.setenv("PARTI_LLM_TIMEOUT", "0.5")
        assert f"Error: The endpoint at {place}" in read(status=1).stderr


def test_a_server_without_temperatures_or_schemas_is_asked_more_plainly(serve, read):
    server = serve(
        fails(400, "Unsupported: temperature"), fails(400, "response_format is unavailable"), says(READING)
    )
    assert read()["category"] == "ting_hexagonal"
    assert "temperature" not in server.requests[2]
    assert server.requests[2]["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (fails(401, f"Incorrect key {KEY[:12]}***"), "Check PARTI_LLM_KEY"),
        (fails(500, f"Bearer {KEY} broke it"), "Bearer [key] broke it"),
        (fails(404, "no such model"), "PARTI_LLM_MODEL"),
        (says({"category": KEY}), "no usable reading"),
        (says("I would rather not."), "not one complete JSON object"),
        ((200, ["a web page"], {}), "did not answer with a chat completion"),
    ],
)
def test_failures_name_their_cause_and_never_the_key(serve, read, caplog, reply, message):
    serve(reply)
    with caplog.at_level(logging.DEBUG):
        output = read(status=1).output
    assert message in output and KEY[:12] not in output + caplog.text


def test_a_redirect_is_not_followed(serve, read):
    elsewhere = serve(says(READING))
    serve(fails(307, Location=f"{elsewhere.url}/chat/completions"))
    assert "redirects elsewhere" in read(status=1).stderr
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    ("name", "value"), [("URL", "not an address"), ("MODEL", ""), ("KEY", f"{KEY}\n钥"), ("TIMEOUT", "soon")]
)
def test_a_bad_setting_is_named(serve, read, monkeypatch, name, value):
    server = serve(says(READING))
    monkeypatch.setenv(f"PARTI_LLM_{name}", value)
    output = read(status=1).output
    assert f"PARTI_LLM_{name}" in output and KEY not in output and server.requests == []
