"""Print the routes that Flask lists."""

from shop import create_app

for rule in create_app().url_map.iter_rules():
    for method in rule.methods:
        print(method, rule.rule)
