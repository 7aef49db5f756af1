"""What Go code reaches: RPCs, routes, environment variables and tables."""

import pytest

from support.building import build_repo

PROTO = """syntax = "proto3";
    service Dock { rpc Moor(Ask) returns (Ask); rpc CastOff(Ask) returns (Ask); }
    service News { rpc Latest(Ask) returns (Ask); }
    message Ask {}
"""
FILES = {
    "go.mod": "module example.test/port\n",
    "port.proto": PROTO,
    "gen/port_grpc.pb.go": """package gen
        import "context"
        type DockClient interface { Moor(ctx context.Context, in *Ask) (*Ask, error) }
        func NewDockClient(cc Conn) DockClient { return nil }
        func generated(c DockClient) { c.Moor(ctx, nil) }
        type UnimplementedDockServer struct{}
        func (UnimplementedDockServer) CastOff(context.Context, *Ask) (*Ask, error) {}
    """,
    "rpc/server.go": """package rpc
        import ("context"; pb "example.test/port/gen"; "example.test/port/absent/newspb")
        type dock struct{ pb.UnimplementedDockServer; news newspb.NewsClient }
        func (d *dock) Moor(ctx context.Context, in *pb.Ask) { d.news.Latest(ctx, in) }
        type paper struct{}
        func (paper) Latest(ctx context.Context, in *pb.Ask) {}
        func serve() { newspb.RegisterNewsServer(nil, &paper{}) }
        func moor(ctx context.Context) { pb.NewDockClient(nil).Moor(ctx, nil) }
        type NewsClient struct{}
        func (NewsClient) Latest(ctx context.Context) {}
        func byHand() { NewsClient{}.Latest(context.TODO()) }
    """,
    "web/web.go": """package web
        import ("fmt"; "net/http"; "net/http/httptest"; "net/url"; "os")
        import "github.com/go-resty/resty/v2"
        func routes() {
            http.HandleFunc("GET /boats/{id}", nil)
            http.HandleFunc("DELETE /boats/{id}", nil)
        }
        type client struct{ base string }
        func (c *client) send(method, path string) {
            u, err := url.Parse(c.base + path)
            http.NewRequestWithContext(nil, method, u.String(), nil)
        }
        func (c *client) remove(path string) { c.send(http.MethodDelete, path) }
        func sink(c *client) { c.remove(fmt.Sprintf("/boats/%d", 1)) }
        func plain() { (&http.Client{}).Get("http://localhost/boats/1") }
        func tried() { httptest.NewRequest("GET", "/boats/1", nil) }
        func rested() { resty.New().R().SetResult(nil).Delete("/boats/{id}") }
        func header(r *http.Request) { r.Header.Get("/boats/1") }
        func setting(name, otherwise string) string { return os.Getenv("PORT_" + name) }
        func start() { setting("DEPTH", "9"); os.LookupEnv("TIDE") }
    """,
    "store/store.go": """package store
        import ("context"; "database/sql"; "fmt"; "strings")
        import ("github.com/jackc/pgx/v5/pgxpool"; "github.com/jmoiron/sqlx")
        const listing = `SELECT id FROM boats`
        type Store struct{ db *sql.DB; x *sqlx.DB; pool *pgxpool.Pool; any DBTX; cache Cache }
        type DBTX interface { ExecContext(context.Context, string, ...any) (sql.Result, error) }
        var steps = []func(tx *sql.Tx){func(tx *sql.Tx) { tx.Exec("CREATE TABLE boats (id int)") }}
        func (s *Store) list() { s.db.QueryContext(nil, listing) }
        func (s *Store) grown(all bool) {
            query := listing
            if all { query += " JOIN crews ON true" }
            s.x.Select(nil, query)
        }
        func (s *Store) built() {
            var b strings.Builder
            b.WriteString("DELETE FROM ")
            b.WriteString("crews WHERE id = $1")
            s.pool.Exec(nil, b.String())
        }
        func (s *Store) empty(table string) { s.db.Exec(fmt.Sprintf("DELETE FROM %s", table)) }
        func (s *Store) scuttle() { s.empty("boats") }
        func (s *Store) abstract() { s.any.ExecContext(nil, "UPDATE crews SET n = 1") }
        func (s *Store) prepared() {
            tx, _ := s.db.Begin()
            statement, _ := tx.Prepare("INSERT INTO logs (line) VALUES ($1)")
            statement.Exec("select one from many")
        }
        func (s *Store) cached() { s.cache.Query("SELECT 1 FROM nothing") }
    """,
    "orm/orm.go": """package orm
        import "gorm.io/gorm"
        type HarbourFee struct{ gorm.Model; Payers []Person }
        type Person struct{}
        func (Person) TableName() string { return "folk" }
        type total struct{}
        func migrate(db *gorm.DB) { db.AutoMigrate(&HarbourFee{}) }
        func fees(db *gorm.DB) { var all []HarbourFee; db.Preload("Payers").Find(&all) }
        func sum(db *gorm.DB) { db.Model(&HarbourFee{}).Where("x").Find(&total{}) }
        func rename(db *gorm.DB, p *Person) { db.Model(p).Update("name", "") }
        func add(db *gorm.DB, row any) { db.Create(row) }
        func enrol(db *gorm.DB) { add(db, &Person{}) }
        func raw(db *gorm.DB) { db.Raw("SELECT 1 FROM folk").Scan(&total{}) }
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("go"), FILES)


def _into(graph, kind, path):
    return {
        (source.partition(":")[2], target.partition(":")[2])
        for source, target in graph.edges(kind)
        if target.startswith(path) and graph.nodes[target]["type"] != "function"
    }


def test_only_the_applications_own_calls_reach_an_rpc(graph):
    assert _into(graph, "calls", "port.proto") == {
        ("moor", "Dock.Moor"),
        ("dock.Moor", "News.Latest"),
    }


def test_an_rpc_is_served_by_what_is_registered_or_embeds_the_generated_server(graph):
    served = {each for each in graph.links("routes") if " " not in each[0]}
    assert served == {("Dock.Moor", "dock.Moor"), ("News.Latest", "paper.Latest")}


def test_requests(graph):
    assert _into(graph, "calls", "web/") == {
        ("sink", "DELETE /boats/{id}"),
        ("rested", "DELETE /boats/{id}"),
        ("plain", "GET /boats/{id}"),
        ("tried", "GET /boats/{id}"),
    }


def test_environment_variables(graph):
    assert _into(graph, "depends_on", "web/") == {("start", "PORT_DEPTH"), ("start", "TIDE")}


def test_reads(graph):
    assert graph.links("reads_from") == {
        ("Store.list", "boats"),
        ("Store.grown", "boats"),
        ("Store.grown", "crews"),
        ("fees", "harbour_fees"),
        ("fees", "folk"),
        ("sum", "harbour_fees"),
        ("raw", "folk"),
    }


def test_writes(graph):
    assert graph.links("writes_to") == {
        ("Store.built", "crews"),
        ("Store.scuttle", "boats"),
        ("Store.abstract", "crews"),
        ("Store.prepared", "logs"),
        ("rename", "folk"),
        ("enrol", "folk"),
    }


def test_tables_come_from_migrations_and_models(graph):
    assert ("store/store.go", "boats") in graph.links("migrates")
    assert graph.links("defines_schema") >= {("HarbourFee", "harbour_fees"), ("Person", "folk")}
