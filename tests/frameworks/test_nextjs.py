"""Next.js's routes, pages and middleware."""

from support.building import build_repo

PAGE = "export default function Page() {}"
FILES = {
    "web/next.config.mjs": "export default {};",
    "web/src/middleware.ts": """
        export function middleware() {}
        export const config = { matcher: ["/((?!api|about).*)", "/api/posts/:path*"] };
    """,
    "web/src/app/(shop)/cart/page.tsx": PAGE,
    "web/src/app/(shop)/layout.tsx": PAGE,
    "web/src/app/_drafts/page.tsx": PAGE,
    "web/src/app/api/posts/[id]/route.ts": "export function GET() {}\nfunction PUT() {}",
    "web/src/pages/about/index.tsx": PAGE,
    "web/src/pages/_app.tsx": PAGE,
    "web/src/pages/api/hook.ts": "export default function hook() {}",
    "vite/package.json": "{}",
    "vite/src/pages/Home.tsx": PAGE,
}


def test_files_are_routes_only_in_a_next_project(tmp_path):
    graph = build_repo(tmp_path, FILES)
    assert graph.routes == {
        "GET /cart": "Page",
        "GET /api/posts/[id]": "GET",
        "GET /about": "Page",
        "ANY /api/hook": "hook",
    }
    assert {route for route, _ in graph.links("middleware")} == {"GET /cart", "GET /api/posts/[id]"}
