"""A table of routers and a joined URL in other files, and a mount that cannot be followed."""

ROUTER = "const r = require('express').Router();\nr.get('/all', () => {});\nmodule.exports = r;\n"
PARTS = "from names import A, B, SLASH\n"
APP = "const app = require('express')();\nconst table = require('./table');\n"

VERSIONS = {
    "boats.js": [ROUTER],
    "table.js": [
        "module.exports = { boats: require('./boats') };\n",
        "module.exports = { ships: require('./boats') };\n",
        "module.exports = {};\n",
    ],
    "main.js": [
        APP + "for (const [name, r] of Object.entries(table)) app.use('/' + name, r);\n",
        APP + "app.use('/any', require(pick()));\n",
    ],
    "names.py": ["A, B, SLASH = 'boats', 'all', '/'\n"],
    "urls.py": [f"{PARTS}URL = SLASH.join([A, B])\n", f"{PARTS}URL = SLASH.join([B, A])\n"],
    "page.py": ["import requests, urls\ndef show(): requests.get(urls.URL)\n"],
}
