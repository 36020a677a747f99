"""A loopback stand-in for the Hugging Face hub, with Xet storage as the real one has."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler

COMMIT, XET_HASH = "c" * 40, "e" * 64
FILES = {"config.json": b'{"model_type": "bert"}', "model.safetensors": bytes(range(256)) * 999}
LARGE = "model.safetensors"
SHA256 = hashlib.sha256(FILES[LARGE]).hexdigest()
SHARDS = {f"model-0000{number}-of-00002.safetensors": b"%d" % number for number in (1, 2)}
INDEX = json.dumps({"weight_map": dict(zip("ab", SHARDS, strict=True))}).encode()
NATIVE = {"config.json": FILES["config.json"], "consolidated.safetensors": b"12"}
MODELS = {
    "open": FILES,
    "gated": FILES,
    "sharded": NATIVE | SHARDS | {"model.safetensors.index.json": INDEX, "pytorch_model.bin": b"3"},
    "pickled": NATIVE | {"pytorch_model.bin": b"3"},
    "native": NATIVE,
}


def describe(name, content):
    entry = {"type": "file", "path": name, "size": len(content)}
    entry["oid"] = hashlib.sha1(content).hexdigest()
    large = {"xetHash": XET_HASH, "lfs": {"oid": SHA256, "size": entry["size"], "pointerSize": 99}}
    return entry | (large if name == LARGE else {})


class Hub(BaseHTTPRequestHandler):
    """It has each of MODELS under lab/, at main and at COMMIT."""

    def do_GET(self):
        parts = self.path.partition("?")[0].strip("/").split("/")
        is_api = parts[0] == "api"
        _, model, action, revision, name = (parts[2 * is_api :] + [""] * 5)[:5]
        if not (files := MODELS.get(model)):
            return self.reply(401, {"X-Error-Code": "RepoNotFound"})
        if revision not in ("", "main", COMMIT):
            return self.reply(404, {"X-Error-Code": "RevisionNotFound"})
        if is_api:
            whole = {"id": f"lab/{model}", "sha": COMMIT}
            whole["siblings"] = [{"rfilename": each} for each in files]
            answer = list(map(describe, files, files.values())) if action == "tree" else whole
            return self.reply(200, {}, json.dumps(answer).encode())
        if model == "gated":
            return self.reply(401, {"X-Error-Code": "GatedRepo"})
        headers = {"X-Repo-Commit": COMMIT}
        if name not in files:
            return self.reply(404, headers | {"X-Error-Code": "EntryNotFound"})
        headers["ETag"] = f'"{SHA256 if name == LARGE else describe(name, files[name])["oid"]}"'
        if name == LARGE:
            route = f"http://127.0.0.1:{self.server.server_port}/token"
            headers |= {"X-Xet-Hash": XET_HASH, "X-Xet-Refresh-Route": route}
        return self.reply(200, headers, files[name])

    do_HEAD = do_GET  # noqa: N815

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass
