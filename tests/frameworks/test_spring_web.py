"""Spring's routes, guards and views, Jakarta REST, and the clients that request them."""

import pytest

from support.building import build_repo

MAIN = "ferry/src/main/java/ferry/"
WEB = "package ferry; import org.springframework.web.bind.annotation.*;\n"
FILES = {
    "ferry/pom.xml": "<project/>",
    MAIN + "Paths.java": """package ferry;
        public interface Paths { int N = 1; String V1 = "/v" + N; String BOATS = V1 + "/boats/"; }""",
    MAIN + "Boats.java": WEB + """
        import static ferry.Paths.BOATS;
        import org.springframework.security.access.prepost.PreAuthorize;
        @RestController @RequestMapping(BOATS) @PreAuthorize("isAuthenticated()")
        public class Boats {
            @GetMapping public void list() {}
            @GetMapping(ID + "/name") public String name() { return "no view"; }
            @RequestMapping(path = {"a", "b"}, method = RequestMethod.POST) void add() {}
            @PreAuthorize("hasRole('PILOT')") @DeleteMapping(ID) void change(int id) {}
            @PutMapping(ID) void change(int id, String name) {}
            @GetMapping(ext.Other.PATH + "/far") void far() {}
            @Open("/${ferry.map:map}") void map() {}
            private static final String ID = "/{id}";
        }
        @RequestMapping(method = RequestMethod.GET) @interface Open { String value(); }""",
    MAIN + "Crud.java": WEB + """
        class Crud<T> {
            @GetMapping("/{id}") T one(int id) {}
            @RequestMapping("/all") void all() {}
            @PutMapping("/old") void keep(T item) {}
        }
        @RequestMapping("/docks") interface DockApi { @PostMapping void open(); }""",
    MAIN + "Docks.java": WEB + """
        @RestController class Docks extends Crud<String> implements DockApi {
            public void open() {}
            @PutMapping("/kept") void keep(String item) {}
            @GetMapping("/named") String one(String name) {}
        }
        @RestController class Tides implements gen.TidesApi {}""",
    MAIN + "Namesake.java": """package ferry; import other.*;
        @RestController class Namesake { @GetMapping("/no") void no() {} }""",
    MAIN + "Buoys.java": """package ferry;
        import static org.springframework.web.servlet.function.RouterFunctions.route;
        import static org.springframework.web.servlet.function.RequestPredicates.GET;
        class Buoys {
            Object old() { return route(GET("/bells"), this::ring); }
            Object all() { return route().path("/buoys", b -> b.POST("/new", this::drop)).build(); }
            void ring() {} void drop() {}
        }""",
    "ferry/src/main/kotlin/Crew.kt": """package crew
import org.springframework.web.bind.annotation.*
import org.springframework.web.reactive.function.server.coRouter

/** Serves the crew. */
@RestController
@RequestMapping("/crew")
class Crew {
    @GetMapping("$ID/rank", "${Spare.PATH}")
    fun rank() {}

    @RequestMapping(path = arrayOf("a"), method = [RequestMethod.POST])
    fun hire() {}
}

@RequestMapping("/shifts")
class Shifts(val crew: Crew) {
    @GetMapping
    fun list() = crew.rank()
    fun routes() = coRouter { "/rota".nest { GET("/today", crew::hire) } }
}

object Spare {
    const val PATH: String = "/spare"
}
const val ID = "/{id}"
""",
    "ferry/src/test/java/ferry/BoatsTest.java": """package ferry;
        import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
        import org.springframework.test.web.reactive.server.WebTestClient;
        class BoatsTest {
            WebTestClient web;
            void mock() { mvc.perform(get("/v1/boats/{id}/name", 1)); }
            void flux() { web.post().uri("/docks").exchange(); }
        }""",
    "quay/pom.xml": "<project/>",
    "quay/src/main/java/quay/Cranes.java": """package quay; import jakarta.ws.rs.*;
        @Path("cranes") public class Cranes { @GET @Path("{id}") public void one() {} }
        @ApplicationPath("/rest") class App {}""",
    "quay/src/main/java/quay/Clients.java": """package quay;
        import java.net.URI; import java.net.http.*; import java.util.Map; import okhttp3.Request;
        import org.springframework.http.HttpMethod; import org.springframework.web.client.*;
        import org.springframework.web.reactive.function.client.WebClient;
        import org.springframework.web.util.UriComponentsBuilder;
        class Clients {
            private RestTemplate rest; private String base; private final WebClient web, away;
            Clients(WebClient.Builder builder) {
                this.web = builder.baseUrl("http://ferry/v1").build();
                away = WebClient.create("https://api.example.com");
            }
            void template(int id) { rest.getForObject(base + "/boats/" + id + "/name", String.class); }
            void exchange() { rest.exchange("http://ferry/v1/boats/{id}", HttpMethod.DELETE); }
            void reassigned() {
                String url = "/crew";
                url += "/a";
                rest.postForObject(url, null, Void.class);
                url = "/shifts";
                rest.getForObject(url, Void.class);
            }
            void built() {
                rest.put(UriComponentsBuilder.fromUriString(base).path("/boats/{id}").build().toUri());
            }
            private void send(String path) { web.post().uri(path).retrieve(); }
            void wrapped() { send("/boats/a"); }
            void lambda() { web.get().uri(b -> b.path("/boats/map").queryParam("z", 1).build()); }
            void foreign() { away.get().uri("/docks/all"); }
            void jdk() { HttpRequest.newBuilder().uri(URI.create(base + "/docks")).POST(x).build(); }
            void ok() { new Request.Builder().url(base + "/docks/7").build(); }
            void cache(Map<String, String> map) { map.get("/shifts"); map.put("/v1/boats/1", ""); }
        }""",
    "quay/src/main/java/quay/Remote.java": """package quay; import retrofit2.http.GET;
        import org.springframework.cloud.openfeign.FeignClient;
        import org.springframework.web.bind.annotation.*;
        @FeignClient(name = "ferry", path = "/v1") interface Remote { @PostMapping("/boats/b") void b(); }
        interface Mobile { @GET("crew/{id}/rank") void rank(); }""",
}  # fmt: skip


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("spring"), FILES)


def test_routes(graph):
    assert graph.routes == {
        "GET /v1/boats/": "Boats.list",
        "GET /v1/boats/{id}/name": "Boats.name",
        "POST /v1/boats/a": "Boats.add",
        "POST /v1/boats/b": "Boats.add",
        "DELETE /v1/boats/{id}": "Boats.change",
        "PUT /v1/boats/{id}": "Boats.change",
        "GET /v1/boats/{…}/far": "Boats.far",
        "GET /v1/boats/map": "Boats.map",
        "GET /docks/{id}": "Crud.one",
        "ANY /docks/all": "Crud.all",
        "POST /docks": "Docks.open",
        "PUT /docks/kept": "Docks.keep",
        "GET /docks/named": "Docks.one",
        "GET /bells": "Buoys.ring",
        "POST /buoys/new": "Buoys.drop",
        "GET /crew/{id}/rank": "Crew.rank",
        "GET /crew/spare": "Crew.rank",
        "POST /crew/a": "Crew.hire",
        "GET /shifts": "Shifts.list",
        "GET /rota/today": "Crew.hire",
        "GET /rest/cranes/{id}": "Cranes.one",
    }
    assert graph.nodes["ferry/src/main/kotlin/Crew.kt:Crew"]["summary"] == "Serves the crew."


def test_requests(graph):
    assert {each for each in graph.links("calls") if " /" in each[1]} == {
        ("BoatsTest.mock", "GET /v1/boats/{id}/name"),
        ("BoatsTest.flux", "POST /docks"),
        ("Clients.template", "GET /v1/boats/{id}/name"),
        ("Clients.exchange", "DELETE /v1/boats/{id}"),
        ("Clients.reassigned", "POST /crew/a"),
        ("Clients.reassigned", "GET /shifts"),
        ("Clients.built", "PUT /v1/boats/{id}"),
        ("Clients.wrapped", "POST /v1/boats/a"),
        ("Clients.lambda", "GET /v1/boats/map"),
        ("Clients.jdk", "POST /docks"),
        ("Clients.ok", "GET /docks/{id}"),
        ("Remote.b", "POST /v1/boats/b"),
        ("Mobile.rank", "GET /crew/{id}/rank"),
    }
