"""Prefixes, constants and wrappers that change in one file and matter in another."""

ROUTER = "from fastapi import APIRouter\n"
ROUTE = "@router.get('/{id}')\ndef one(id): ...\n"
APP = "from fastapi import FastAPI\nimport boats, conf, more\napp = FastAPI()\n"

VERSIONS = {
    "conf.py": ["BASE = '/v1'\n", "BASE = '/v2'\n", "def f(): ...\nBASE: str = '/v1'\n", None],
    "boats.py": [
        f"{ROUTER}router = APIRouter(prefix='/boats')\n{ROUTE}",
        f"{ROUTER}print(1)\nrouter = APIRouter(prefix='/boats')\n{ROUTE}",
        f"{ROUTER}router = APIRouter(prefix='/ships')\n{ROUTE}",
    ],
    "more.py": [
        f"{ROUTER}def add(router: APIRouter):\n @router.post('/sink')\n def sink(): ...\n",
        "def add(router): ...\n",
    ],
    "main.py": [
        f"{APP}app.include_router(boats.router, prefix=conf.BASE)\nmore.add(boats.router)\n",
        f"{APP}app.include_router(boats.router)\nmore.add(app)\n",
        None,
    ],
    "send.py": [
        "import requests\ndef send(path): requests.get('/v1' + path)\n",
        "import requests\ndef send(path): requests.get('/v2' + path)\n",
        "import relay\ndef send(path): relay.relay(path)\n",
        "def send(path): ...\n",
    ],
    "relay.py": ["from send import send\ndef relay(path): send(path)\n", "def relay(path): ...\n"],
    "page.py": ["from relay import relay\ndef show(n): relay(f'/boats/{n}')\n"],
}
