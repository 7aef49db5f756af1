"""English plurals and letter cases, by which frameworks derive one name from another.

These are Rails' rules. Other frameworks' differ from them only in rare words.
"""

import inflection


def plural(word: str) -> str:
    """`story` gives `stories`. Of `sales_person`, only the last word changes."""
    return inflection.pluralize(word)


def singular(word: str) -> str:
    return inflection.singularize(word)


def snake_case(name: str) -> str:
    """`HTMLPage` gives `html_page`."""
    return inflection.underscore(name)


def camel_case(name: str) -> str:
    """`html_page` gives `HtmlPage`."""
    return inflection.camelize(name)
