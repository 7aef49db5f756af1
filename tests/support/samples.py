"""A small web application, and a small wiki."""

STORE = {
    "pyproject.toml": '[project]\nname = "store"\ndescription = "Sells tea."\n',
    "store/__init__.py": "",
    "store/models.py": "class Order:\n    def save(self):\n        pass\n\nclass Invoice: ...\n",
    "store/orders.py": '''
        from flask import Blueprint
        from .billing import charge
        from .models import Order

        orders = Blueprint("orders", __name__, url_prefix="/orders")

        @orders.route("/", methods=["POST", "PUT"])
        def place_order():
            """Take a customer's order."""
            check_stock()
            order = Order()
            charge(order)
            order.save()

        @orders.get("/<id>")
        def show_order(id):
            return Order()

        def check_stock():
            count_shelf()

        def count_shelf():
            return 3
    ''',
    "store/billing.py": """
        from flask import Flask
        from .models import Invoice

        app = Flask(__name__)

        def charge(order):
            return Invoice()

        @app.post("/refunds")
        def refund():
            charge(None)
    """,
    "store/cli.py": """
        import click
        from .orders import count_shelf

        @click.command()
        def take_stock():
            count_shelf()
    """,
    "tests/test_app.py": "from store.billing import app\n\n@app.get('/fake')\ndef fake(): ...\n",
}

TEA_WIKI = {
    "wiki/index.md": """
        # Tea

        What we know about tea.

        ## Kinds of tea
        - [[Green]], and [black](kinds/black.md)

        ## Making it
        - [[brewing]], [[green]]
    """,
    "wiki/log.md": "Edited [[nothing]].\n",
    "wiki/kinds/green.md": """
        ---
        tags: [Leaf, "#Japan"]
        aliases: [Sencha]
        ---
        # Green tea

        Green tea is **not** oxidised, unlike [[black|the dark kind]].
        See [[Brewing#Water]], [[green]] and [[Oolong]].
    """,
    "wiki/kinds/black.md": "# Black tea\n\nIt is red, says [Lu Yu](../../raw/books/classic.pdf).\n",
    "wiki/brewing.md": "Steep [[sencha]] for one minute.\n\nNever use boiling water on it.\n",
    "wiki/stray.md": "# Stray\n\nA note that the index has forgotten about.\n",
    "raw/books/classic.pdf": b"%PDF\0",
}
