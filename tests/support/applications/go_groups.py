"""Go's routers in fields and in other packages, with constants and wrappers that change."""

GIN = 'import "github.com/gin-gonic/gin"\n'
MAIN = 'package main\nimport ("m/conf"; "m/crew")\n' + GIN
STORE = 'package store\nimport "database/sql"\n'

VERSIONS = {
    "go.mod": ["module m\n"],
    "conf/conf.go": [
        'package conf\nconst Base = "/v1"\n',
        'package conf\nconst Base string = "/v2"\n',
        None,
    ],
    "server.go": [
        f"package main\n{GIN}type server struct{{ api *gin.RouterGroup }}\n",
        f"package main\n{GIN}var n = 1\ntype server struct{{ old, api *gin.RouterGroup }}\n",
    ],
    "main.go": [
        f"{MAIN}func main() {{ s := server{{api: gin.New().Group(conf.Base)}}; crew.Add(s.api) }}",
        f"{MAIN}func main() {{ crew.Add(gin.New().Group(conf.Base + `/crew`)) }}",
        None,
    ],
    "routes.go": [
        'package main\nfunc (s *server) routes() { s.api.GET("/ping", ping) }\nfunc ping() {}\n',
        "package main\nfunc ping() {}\n",
    ],
    "crew/crew.go": [
        f'package crew\n{GIN}func Add(g *gin.RouterGroup) {{ g.POST("/hire", nil) }}\n',
        f"package crew\n{GIN}func Add(g *gin.RouterGroup) {{}}\n",
    ],
    "store/run.go": [
        f'{STORE}func empty(db *sql.DB, table string) {{ db.Exec("DELETE FROM " + table) }}\n',
        f'{STORE}func empty(db *sql.DB, table string) {{ db.Query("SELECT 1 FROM " + table) }}\n',
    ],
    "store/boats.go": ['package store\nfunc scuttle() { empty(nil, "boats") }\n'],
}
