API = "/api"
WRITING = ["POST", "PUT"]


class Latest:
    PREFIX = API + "/v2"
