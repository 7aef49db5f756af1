"""Go's routers: full paths, handlers and guards."""

import pytest

from support.building import build_repo

HANDLER = "(w http.ResponseWriter, r *http.Request) {}"
MIDDLEWARE = "(next http.Handler) http.Handler { return http.HandlerFunc(func(w W, r R) {}) }"
FILES = {
    "go.mod": "module example.test/port\n",
    "std/main.go": f"""package main
        import ("net/http"; "example.test/port/std/api"; "github.com/justinas/alice")
        func ping{HANDLER}
        func row{HANDLER}
        func log() {{}}
        func logging{MIDDLEWARE}
        func auth{MIDDLEWARE}
        func report(store *Store) http.HandlerFunc {{ return func(w W, r R) {{}} }}
        type clock struct{{}}
        func (clock) ServeHTTP{HANDLER}
        type app struct{{ mux *http.ServeMux }}
        func (a *app) private(path string, h http.HandlerFunc) {{ a.mux.Handle(path, auth(h)) }}
        type shelf struct{{}}
        func (shelf) Handle(key string, value any) {{}}
        func main() {{
            mux := http.NewServeMux()
            mux.HandleFunc("GET /{{$}}", ping)
            mux.HandleFunc("POST example.test/std/lambda", func(w W, r R) {{ log() }})
            mux.Handle("/std/wrapped", auth(http.HandlerFunc(ping)))
            mux.Handle("/std/chained", alice.New(auth).ThenFunc(ping))
            mux.Handle("/std/made", report(nil))
            mux.Handle("/std/clock", &clock{{}})
            mux.Handle("/std/api/", http.StripPrefix("/std/api", auth(api.New())))
            mux.HandleFunc(unknown(), ping)
            a := &app{{mux: mux}}
            a.private("PUT /std/private", ping)
            for _, each := range []struct{{ path string; h http.HandlerFunc }}{{
                {{"/std/first", ping}}, {{path: "/std/second", h: row}},
            }} {{ mux.HandleFunc(each.path, each.h) }}
            shelf{{}}.Handle("/jar", ping)
            var handler http.Handler = mux
            handler = logging(handler)
            server := &http.Server{{Handler: handler}}
        }}
    """,
    "std/api/api.go": f"""package api
        import "net/http"
        const Boats = "/boats"
        func boats{HANDLER}
        func New() http.Handler {{
            mux := http.NewServeMux()
            mux.HandleFunc("GET "+Boats+"/{{id}}", boats)
            return mux
        }}
    """,
    "gin/main.go": """package main
        import ("net/http"; "github.com/gin-gonic/gin"; "example.test/port/gin/crew")
        type server struct{ engine *gin.Engine; admin, open *gin.RouterGroup }
        func auth(c *gin.Context) {}
        func show(c *gin.Context) {}
        func limit(n int) gin.HandlerFunc { return func(c *gin.Context) {} }
        func setup(s *server, cache Cache) {
            r := gin.Default()
            r.GET("/gin/early", show)
            r.Use(limit(5))
            v1 := r.Group("/gin" + "/v1")
            { v1.Group("users").Use(auth).GET("/:id", show) }
            r.Handle(http.MethodPut, "/gin/put", auth, show)
            crew.Register(v1.Group("/crew"))
            s.admin = v1.Group("/admin", auth)
            s.open = v1
            cache.GET("/key", show)
        }
    """,
    "gin/routes.go": """package main
        func (s *server) routes() {
            s.admin.DELETE("/:id", show)
            s.open.GET("/open", show)
            s.engine.Any("/gin/health", limit(1))
        }
    """,
    "gin/crew/crew.go": """package crew
        import "github.com/gin-gonic/gin"
        func hire(c *gin.Context) {}
        func Register(g *gin.RouterGroup) { g.POST("", hire) }
        func Unseen(g *gin.RouterGroup) { g.POST("/unseen", hire) }
    """,
    "chi/main.go": f"""package main
        import ("net/http"; "github.com/go-chi/chi/v5")
        func one{HANDLER}
        func auth{MIDDLEWARE}
        func paged{MIDDLEWARE}
        type desk struct{{ router chi.Router }}
        func newDesk() *desk {{ r := chi.NewRouter(); r.Use(paged); return &desk{{router: r}} }}
        func (d *desk) routes() {{ d.router.Get("/inbox", one) }}
        func (d *desk) ServeHTTP(w W, r R) {{ d.router.ServeHTTP(w, r) }}
        func admin() chi.Router {{ r := chi.NewRouter(); r.Get("/users", one); return r }}
        func tags(r chi.Router) {{ r.Method("PUT", "/{{tag}}", http.HandlerFunc(one)) }}
        func main() {{
            r := chi.NewRouter()
            r.Route("/chi", func(r chi.Router) {{
                r.Group(func(r chi.Router) {{
                    r.Use(auth)
                    r.With(paged).Get("/notes", one)
                }})
                r.Post("/login", one)
                r.Route("/tags", tags)
                r.Mount("/admin", admin())
                r.Mount("/desk", newDesk())
            }})
        }}
    """,
    "gorilla/main.go": f"""package main
        import ("net/http"; "github.com/gorilla/mux")
        func one{HANDLER}
        func auth{MIDDLEWARE}
        func main() {{
            r := mux.NewRouter().StrictSlash(true)
            r.HandleFunc("/mux/a", one).Methods(http.MethodGet, "HEAD")
            s := r.PathPrefix("/mux/api").Subrouter()
            s.Use(auth)
            s.Methods("POST").Path("/b").HandlerFunc(one)
            posts := s.Methods("PUT").Subrouter()
            posts.HandleFunc("/c", one)
        }}
    """,
    "echo/main.go": """package main
        import "github.com/labstack/echo/v4"
        func trace(next echo.HandlerFunc) echo.HandlerFunc { return nil }
        func protect(e *echo.Echo) { e.Use(trace) }
        func one(c echo.Context) error { c.Get("user"); return nil }
        func auth(next echo.HandlerFunc) echo.HandlerFunc { return nil }
        func main() {
            e := echo.New()
            protect(e)
            g := e.Group("/echo")
            g.GET("/:id", one, auth)
            g.Match([]string{"PUT", "PATCH"}, "/both", one)
        }
    """,
    "fiber/main.go": """package main
        import "github.com/gofiber/fiber/v2"
        func one(c *fiber.Ctx) error { c.Get("Accept", "*"); return nil }
        func auth(c *fiber.Ctx) error { return nil }
        func main() {
            api := fiber.New().Group("/fiber")
            api.Use("/own", auth)
            api.Get("/open", one)
            api.Route("/own", func(r fiber.Router) { r.Get("/:id", one) })
        }
    """,
    "httprouter/main.go": f"""package main
        import ("net/http"; "github.com/julienschmidt/httprouter")
        func one{HANDLER}
        func main() {{ httprouter.New().HandlerFunc(http.MethodGet, "/fast/:id", one) }}
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("go"), FILES)


def test_each_route_has_its_full_path_and_its_handler(graph):
    assert graph.routes == {
        "GET /": "ping",
        "POST /std/lambda": "",
        "ANY /std/wrapped": "ping",
        "ANY /std/chained": "ping",
        "ANY /std/made": "report",
        "ANY /std/clock": "clock.ServeHTTP",
        "GET /std/api/boats/{id}": "boats",
        "PUT /std/private": "ping",
        "ANY /std/first": "ping",
        "ANY /std/second": "row",
        "GET /gin/early": "show",
        "GET /gin/v1/users/:id": "show",
        "PUT /gin/put": "show",
        "POST /gin/v1/crew": "hire",
        "POST /{…}/unseen": "hire",
        "DELETE /gin/v1/admin/:id": "show",
        "GET /gin/v1/open": "show",
        "ANY /gin/health": "limit",
        "GET /chi/notes": "one",
        "POST /chi/login": "one",
        "PUT /chi/tags/{tag}": "one",
        "GET /chi/admin/users": "one",
        "GET /chi/desk/inbox": "one",
        "GET /mux/a": "one",
        "HEAD /mux/a": "one",
        "POST /mux/api/b": "one",
        "PUT /mux/api/c": "one",
        "GET /echo/:id": "one",
        "PUT /echo/both": "one",
        "PATCH /echo/both": "one",
        "GET /fiber/open": "one",
        "GET /fiber/own/:id": "one",
        "GET /fast/:id": "one",
    }


def test_a_lambda_gives_its_calls_to_the_endpoint(graph):
    assert ("POST /std/lambda", "log") in graph.links("calls")


@pytest.mark.parametrize(
    ("route", "guards"),
    [
        ("GET /", {"logging"}),
        ("ANY /std/wrapped", {"logging", "auth"}),
        ("ANY /std/chained", {"logging", "auth"}),
        ("GET /std/api/boats/{id}", {"logging", "auth"}),
        ("PUT /std/private", {"logging", "auth"}),
        ("GET /gin/early", set()),
        ("GET /gin/v1/users/:id", {"limit", "auth"}),
        ("POST /gin/v1/crew", {"limit"}),
        ("DELETE /gin/v1/admin/:id", {"limit", "auth"}),
        ("GET /chi/notes", {"auth", "paged"}),
        ("POST /chi/login", set()),
        ("GET /chi/desk/inbox", {"paged"}),
        ("PUT /mux/api/c", {"auth"}),
        ("GET /mux/a", set()),
        ("GET /echo/:id", {"trace", "auth"}),
        ("GET /fiber/own/:id", {"auth"}),
        ("GET /fiber/open", set()),
    ],
)
def test_guards(graph, route, guards):
    assert {guard for name, guard in graph.links("middleware") if name == route} == guards
