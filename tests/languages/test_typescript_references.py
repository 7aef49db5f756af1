"""What each use of a name refers to in TypeScript and JavaScript. See `support.references`."""

import pytest

from support.references import References

SHOP = {
    "index.ts": """
        export { LIMIT as MOST } from "./m";  // => LIMIT: import m.ts:LIMIT
        export * from "./m";
    """,
    "m.ts": """
        /** The most items in a cart. */
        export const LIMIT = 10;  // => LIMIT: none
        export let count = 0;
        export const defaults = { retries: 1 };
        export enum Size { Small, Tiny = Small }  // => Small: read m.ts:Size.Small
        export interface User { name: string; home: { name: string } }
        export type Result = { ok: true } | User;  // => User: type m.ts:User
        export class Cart {
          size = 0;
          constructor(public owner: User) {}
          get title() { return this.owner.name; }  // => owner: read m.ts:Cart.owner
        }
        export function greet(user: User): void;
        export function greet(user: any) { count++; }  // => count: write m.ts:count
        export default function traced(target: any) {}
    """,
}

CASES = {
    "aliases.ts": """
        import { MOST as N } from "./index";  // => MOST: import m.ts:LIMIT
        import * as shop from "./index";
        import log from "./m";  // => log: import m.ts:traced
        N + shop.defaults.retries;  // => N: read m.ts:LIMIT; retries: read m.ts:defaults.retries
    """,
    "roles.ts": """
        import traced, { Cart, Result, Size, User, greet } from "./m";
        @traced  // => traced: decorate m.ts:traced
        class Big extends Cart {}  // => Cart: inherit m.ts:Cart
        type Keys = keyof User | Size.Tiny;  // => User: type m.ts:User; Tiny: type m.ts:Size.Tiny
        function f(cart: Big, result: Result) {  // => Result: type m.ts:Result
          cart.size += 1;  // => size: write m.ts:Cart.size; cart: none
          cart.title;  // => title: read m.ts:Cart.title
          [cart.owner].map(greet);  // => greet: value m.ts:greet
          new Cart(cart.owner);  // => Cart: call m.ts:Cart
          result.ok;  // => ok: read m.ts:Result.ok
        }
    """,
    "literals.ts": """
        import { User, greet } from "./m";
        const name = "a";
        greet({ name });  // => name: read literals.ts:name; name: write m.ts:User.name
        greet({ home: { "name": "b" } });  // => name: write m.ts:User.home.name
        function f({ name }: User, user: User) {  // => name: read m.ts:User.name
          const { home: where } = user;  // => home: read m.ts:User.home
          return name;  // => name: none
        }
    """,
    "mapped.ts": """
        import { User } from "./m";
        type Draft<T> = { [K in keyof T]?: T[K] };
        type Flags<T> = { [K in keyof T]: boolean };
        type Getters<T> = { [K in keyof T as `get${K}`]: T[K] };
        function save(draft: Draft<User>, flags: Flags<Draft<User>>, getters: Getters<User>) {
          save({ name: "a" }, flags, getters);  // => name: write m.ts:User.name
          flags.home;  // => home: read m.ts:User.home
          flags.home.name;  // => name: read possible
          getters.name;  // => name: read possible
        }
        interface Loop extends Flags<Loop> {}
        (loop: Loop) => loop.name;  // => name: read possible
    """,
    "queries.ts": """
        import * as shop from "./m";
        type A = typeof shop.defaults.retries;  // => retries: read m.ts:defaults.retries
        type B = typeof shop.Cart.prototype.size;  // => size: read m.ts:Cart.size
    """,
    "page.tsx": """
        import { memo } from "react";
        import { User } from "./m";
        function Card(props: User) { return null; }
        const Page = memo<User>(() =>  // => User: type m.ts:User; memo: none
          <Card  // => Card: call page.tsx:Card
            name="a"  // => name: write m.ts:User.name
          ></Card>  // => Card: value page.tsx:Card
        );
    """,
    "unresolved.ts": """
        import { count } from "elsewhere";  // => count: none
        import { LIMIT, Cart } from "./m";
        function f<Cart>(LIMIT: number, thing: any, cart: Cart) {  // => Cart: none
          thing.size = LIMIT + count;  // => size: write possible; LIMIT: none; count: none
          thing({ name: "a" });  // => name: write possible
          return new Map().get(1);  // => get: none
        }
    """,
}


@pytest.mark.parametrize("path", CASES)
def test_uses(tmp_path, path):
    References(tmp_path, SHOP | {path: CASES[path]}).check()


def test_commonjs_and_jsdoc(tmp_path):
    files = {
        "a.js": """
            const LIMIT = 1;
            class Cart {
              constructor() { this.size = 0; }  // => size: none
              clear() { this.size = 0; }  // => size: write a.js:Cart.size
            }
            module.exports = { LIMIT, Cart };
        """,
        "b.js": "exports.retries = 3;",
        "c.js": """
            const { LIMIT, Cart } = require("./a");  // => LIMIT: import a.js:LIMIT
            const b = require("./b");
            /**
             * @param {Cart} cart  // => Cart: type a.js:Cart
             * @param {Cart} other  // => Cart: type a.js:Cart
             */
            function f(cart, other) {
              cart.size + LIMIT;  // => size: read a.js:Cart.size; LIMIT: read a.js:LIMIT
              b.retries;  // => retries: read b.js:retries; b: none
            }
        """,
    }
    References(tmp_path, files).check()


def test_declarations(tmp_path):
    found = References(tmp_path, SHOP)
    assert found.kinds("m.ts") == {
        **dict.fromkeys(["LIMIT", "defaults"], "constant"),
        "count": "variable",
        **dict.fromkeys(["Size.Small", "Size.Tiny"], "enum_member"),
        "Result": "type_alias",
        **dict.fromkeys(["defaults.retries", "Result.ok", "Cart.size", "Cart.owner"], "field"),
        **dict.fromkeys(["User.name", "User.home", "User.home.name"], "field"),
    }
    by_key = {each.end.key: each for each in found.declarations["m.ts"]}
    assert by_key["LIMIT"].doc == "The most items in a cart."
    assert by_key["greet"].names_at == [(13, 17), (14, 17)]
