from flask import Blueprint as Section

catalogue = Section("catalogue", __name__, url_prefix="/replaced")
books = Section("books", __name__, url_prefix="/books")
reviews = Section("reviews", __name__)
route = books.route


@catalogue.get("/")
def index(): ...


@route("/<isbn>", methods=["DELETE"])
def remove(isbn): ...


@reviews.post("/<path:title>")
def review(isbn, title): ...


books.register_blueprint(reviews, url_prefix="/<isbn>/reviews")
catalogue.register_blueprint(books)
