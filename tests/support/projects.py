"""A small project with a little of everything."""

SHOP = {
    "README.md": "# Shop\n\nSells fruit to anyone who asks.\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask"]\n',
    "shop/__init__.py": '"""The shop."""\n\nfrom .cart import Cart\n',
    "shop/cart.py": '''
        """What a customer is about to buy."""
        from .tax import rate

        class Cart:
            """A basket of fruit."""

            def total(self):
                return self.net() * rate()

            def net(self):
                return 1
    ''',
    "shop/tax.py": "def rate():\n    return 1.2\n",
    "tests/test_cart.py": "from shop import Cart\n\ndef test_total():\n    Cart().total()\n",
    "web/main.ts": "import { show } from './view.js';\nexport function start() { show(); }\n",
    "web/view.ts": "/** Draws the cart. */\nexport function show() {}\n",
}
