"""An FTP server on loopback, as a remote store."""

import threading
from contextlib import contextmanager
from urllib.parse import quote

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

PASSWORD = "p@ss/sesame"


@contextmanager
def ftp_store(folder):
    """The URL, with a user and password, at which `folder` is served."""

    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()
        auth_failed_timeout = 0

    Handler.authorizer.add_user("worker", PASSWORD, str(folder.parent), perm="elradfmw")
    server = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop())
    stopped = threading.Event()

    def serve():
        while not stopped.is_set():
            server.ioloop.loop(timeout=0.02, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield f"ftp://worker:{quote(PASSWORD, safe='')}@127.0.0.1:{server.address[1]}/{folder.name}"
    finally:
        stopped.set()
        thread.join()
