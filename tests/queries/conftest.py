"""One small shop to ask about. `shop` is shared, so a test that edits takes `own_shop`."""

import json

import pytest

from insight.interfaces.cli import main
from insight.knowledge.queries import Codebase
from support.building import build_repo

FILES = {
    "README.md": "# Shop\n\nSells fruit to anyone who asks.\n",
    "pyproject.toml": '[project]\nname = "shop"\n[project.scripts]\nshop = "shop.web:serve"\n',
    "shop/__init__.py": "from .cart import Cart\n",
    "shop/tax.py": '''
        """What the state takes."""

        def rate():
            """The share of a price that is owed as duty."""
            return 1.2

        def 计算():
            """计算订单的总金额。"""

        def ship():
            """荷物を配送する。"""
    ''',
    "shop/cart.py": '''
        from .tax import rate

        class Cart:
            """A basket of fruit."""

            def total(self):
                """Adds up the prices."""
                return self.net() * rate()

            def net(self):
                return 1

        class GiftCart(Cart):
            def net(self):
                return wrapping()

        def wrapping():
            return 2

        def sum_of(anything):
            return anything.total()
    ''',
    "shop/web.py": '''
        from flask import Flask
        from .cart import Cart

        app = Flask(__name__)

        @app.get("/checkout")
        def checkout():
            """Takes the customer's payment."""
            return Cart().total()

        def byPriceTag(fruit):
            return fruit.price

        def listing(fruit):
            return sorted(fruit, key=byPriceTag)

        def serve():
            app.run()
    ''',
    "shop/hen.py": "from . import egg\n",
    "shop/egg.py": "from . import hen\n",
    "tests/conftest.py": """
        import pytest
        from shop.cart import wrapping

        @pytest.fixture
        def paper():
            return wrapping()

        @pytest.fixture
        def parcel(paper):
            return [paper]
    """,
    "tests/test_cart.py": """
        from shop import Cart

        def test_total():
            assert Cart().total()

        def test_parcel(parcel):
            assert parcel

        def test_nothing():
            assert True
    """,
    "tests/test_web.py": """
        def test_checkout(client):
            client.get("/checkout")
    """,
    "tests/test_imports.py": "import shop.web\n\ndef test_it_loads():\n    assert shop\n",
}


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("shop"), FILES).root


@pytest.fixture
def own_shop(tmp_path):
    return build_repo(tmp_path / "shop", FILES).root


@pytest.fixture
def code(shop):
    with Codebase.open(shop) as opened:
        yield opened


@pytest.fixture
def code_of(tmp_path):
    """Builds a project from files and opens it."""
    opened = []

    def build(files):
        opened.append(Codebase.open(build_repo(tmp_path / "project", files).root))
        return opened[-1]

    yield build
    for each in opened:
        each.close()


@pytest.fixture
def run(capsys):
    """Runs a command on a project, and gives what it printed: parsed, with `--json`."""

    def command(root, *arguments, status=0):
        capsys.readouterr()
        assert main([*map(str, arguments), "--root", str(root)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in arguments else out

    return command
