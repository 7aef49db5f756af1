"""What each use of a name refers to in PHP. `support.references` explains the comments."""

import pytest

from support.references import References

SHOP = {
    "m.php": r"""
        <?php
        namespace Shop;
        const LIMIT = 10;  // => LIMIT: none
        define('DEBUG', true);
        enum Size: int { case Small = LIMIT; }  // => LIMIT: read m.php:LIMIT; Small: none
        trait Greets { function greet() {} }
        /** @property string $nick What friends say. */
        class User {
            const KIND = 'user';
            public static int $count = 0;
            protected $size = Size::Small;  // => Small: read m.php:Size.Small; size: none
            function __construct(public string $name, $age = 0) {}
            function save() {}
        }
        function sell($name) {}
    """,
}

CASES = {
    "imports and aliases": r"""
        use Shop\User as Customer;  // => User: import m.php:User; Shop: none
        use function Shop\sell;  // => sell: import m.php:sell
        use const Shop\LIMIT;  // => LIMIT: import m.php:LIMIT
        new Customer(LIMIT);  // => Customer: call m.php:User; LIMIT: read m.php:LIMIT
        SELL(DEBUG);  // => SELL: call m.php:sell; DEBUG: read m.php:DEBUG
        echo debug;  // => debug: read possible
    """,
    "types and attributes": r"""
        namespace Shop;
        #[User(name: LIMIT)]  // => User: decorate m.php:User; name: write m.php:User.name
        class Admin extends User {  // => User: inherit m.php:User
            use Greets { greet as hail; }  // => Greets: inherit m.php:Greets; greet: value m.php:Greets.greet
            protected $size;  // => size: write m.php:User.size
            private ?Size $last;  // => Size: type m.php:Size
            /** @param list<User> $all Every User. */  // => User: type m.php:User
            function f($all, Size|int $a): \Shop\User {  // => Size: type m.php:Size; User: type m.php:User
                try { $this->hail(); } catch (User $e) {}  // => hail: call m.php:Greets.greet; User: type m.php:User
                g(/** @var Size */ $a);  // => Size: type m.php:Size
                return $a instanceof User;  // => User: type m.php:User
            }
        }
    """,
    "properties and constants": r"""
        function f(Shop\User $user, $name) {
            $user->name = $name;  // => name: write m.php:User.name
            Shop\User::$count++;  // => count: write m.php:User.count; User: value m.php:User
            echo "$user->nick {$user->name}";  // => nick: read m.php:User.nick; name: read m.php:User.name
            return $user::KIND;  // => KIND: read m.php:User.KIND
        }
    """,
    "named arguments": r"""
        new Shop\User(name: 'a b', age: 1);  // => name: write m.php:User.name; age: none
        Shop\sell(name: 1);  // => name: none
        new $unknown(name: 1);  // => name: write possible
        class Admin extends Shop\User { function __construct($name) {} }
        new Admin(name: 1);  // => name: none
    """,
    "names in strings": r"""
        $run = [Shop\User::class, 'save'];  // => save: value m.php:User.save
        $run = [$unknown, 'save'];  // => save: read possible
        method_exists($unknown, 'save');  // => save: read possible
        $run = 'Shop\User::save';  // => User: read possible; save: read possible
        echo 'please save';  // => save: none
    """,
    "namesakes": r"""
        namespace Other;
        use Vendor\User;  // => User: none
        function f(User $user, $other) {  // => User: none
            $user->save();  // => save: call possible
            $other->name;  // => name: read possible
            User::KIND;  // => KIND: read possible
            return LIMIT;  // => LIMIT: read possible
        }
    """,
    "a syntax error": r"""
        namespace Other;
        class { function ( save ) ] KIND  // => save: type possible
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_uses(tmp_path, case):
    References(tmp_path, SHOP | {"use.php": "<?php" + CASES[case]}).check()


def test_declarations(tmp_path):
    found = References(tmp_path, SHOP)
    assert found.kinds("m.php") == {
        "LIMIT": "constant",
        "DEBUG": "constant",
        "Size.Small": "enum_member",
        "User.KIND": "constant",
        "User.count": "field",
        "User.size": "field",
        "User.name": "field",
        "User.nick": "field",
    }
    for each in found.declarations["m.php"]:
        ((line, column),) = each.names_at
        assert found.lines["m.php"][line - 1].startswith(each.name, column - 1)
