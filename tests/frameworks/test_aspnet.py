"""ASP.NET's routes and guards, and .NET's requests to them."""

import pytest

from support.building import build_repo

FILES = {
    "Api/Api.csproj": "<Project />",
    "Api/Usings.cs": "global using Microsoft.AspNetCore.Mvc;\nglobal using Yard;\n",
    "Api/Program.cs": """
        var builder = WebApplication.CreateBuilder(args);
        builder.Services.AddLogging().AddYard();
        var app = builder.Build();
        var v1 = app.MapGroup(Paths.Base).WithTags("v1");
        v1.MapBoats().RequireAuthorization("crew");
        v1.MapGroup("/oars").AddEndpointFilter<Audit>().MapOars();
        Sails.Add(app.MapGroup("sails").WithTags("sails"));
        app.MapGet("/ping", [Authorize] () => Boats.One(1));
        app.MapMethods("/probe", new[] { "HEAD", HttpMethods.Options }, Boats.One);
        app.MapGet(Console.ReadLine(), Boats.One);
        app.UseEndpoints(each => { each.MapPost("/old", Boats.One).RequireAuthorization(); });
        app.MapControllerRoute("default", "{controller=Home}/{action=Index}/{id?}");
        app.MapControllerRoute("help", "help/{topic}", new { controller = "Home", action = "Help" });
        app.MapControllers().RequireRateLimiting("not for the others");
        new Chart().MapGet("/not-a-route", Boats.One);
    """,
    "Api/Boats.cs": """
        namespace Yard;
        public static class Paths { public const string Root = "/api", Base = Root + "/v1"; }
        public class Chart { public void MapGet(string path, object handler) { } }
        public class Audit : IEndpointFilter { public object InvokeAsync(object c, object n) => n; }
        public static class Boats {
            public static RouteGroupBuilder MapBoats(this IEndpointRouteBuilder app) {
                var boats = app.MapGroup("boats");
                boats.MapGet("/{id:int}", One);
                boats.MapPost("/", Launch);
                return boats;
            }
            public static RouteGroupBuilder MapOars(this RouteGroupBuilder group) {
                group.MapDelete("{id}", One);
                return group;
            }
            public static void AddYard(this IServiceCollection services) { }
            public static string One(int id) => "";
            [Authorize(Roles = "bosun")] static void Launch() { }
        }
        public static class Sails {
            public static void Add(RouteGroupBuilder group) => group.MapPut("/main", Boats.One);
            public static void Reflected(RouteGroupBuilder group) => group.MapPut("/jib", Boats.One);
        }
        public class Reef : Endpoint<Sails> {
            public override void Configure() { Post("/reef"); Roles("bosun"); }
            public override Task HandleAsync(Sails sails) => null;
        }
    """,
    "Api/Controllers.cs": """
        namespace Yard;
        [ApiController, Route("api/[controller]"), Authorize]
        public abstract class Stored : ControllerBase {
            [HttpDelete("{id}")] public virtual void Drop(int id) { }
            [HttpGet("count")] public int Count() => 0;
        }
        public class RopesController : Stored {
            public override void Drop(int id) { }
            [HttpGet, AllowAnonymous] public void All() { }
            [HttpPost("[action]"), ServiceFilter(typeof(Audit))] public void CoilAsync() { }
            [HttpPut, Route("~/knots/{id}")] public void Knot(int id) { }
            [NonAction] public void Helper() { }
            void Hidden() { }
        }
        public class HomeController : Controller {
            public void Index() { }
            public void Help(string topic) { }
            [HttpGet] public void Edit(int id) { }
            [HttpPost]
            [ValidateAntiForgeryToken]
            public void Edit(int id, string name) { }
        }
        public class DeckController : UIViewController { public void Show() { } }
    """,
    "App/App.csproj": "<Project />",
    "App/Harbour.cs": """
        public class Harbour {
            readonly HttpClient http;
            readonly string boats;
            public Harbour(HttpClient http, Settings s) { this.http = http; boats = $"{s.Url}/api/v1/boats"; }
            public async Task One(int id) => await http.GetFromJsonAsync<string>($"{boats}/{id}");
            public void Launch() => http.SendAsync(new HttpRequestMessage(HttpMethod.Post, boats));
            public void Drop(int id) {
                var url = "/api/ropes";
                url += "/" + id;
                Send(HttpMethod.Delete, url);
            }
            void Send(HttpMethod method, string url) => http.Send(new HttpRequestMessage(method, url));
            public void Hoist() => http.Send(new HttpRequestMessage {
                Method = HttpMethod.Put, RequestUri = new Uri("/sails/main", UriKind.Relative) });
            public void Cached(IDistributedCache cache) => cache.GetAsync("/ping");
            public void Ping(WebApplicationFactory<Program> app) => app.CreateClient().GetAsync("/ping");
        }
        public interface IRopes { [Put("/knots/{id}")] Task Tie(int id); }
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("aspnet"), FILES)


def test_routes_have_their_full_paths(graph):
    assert graph.routes == {
        "GET /api/v1/boats/{id:int}": "Boats.One",
        "POST /api/v1/boats": "Boats.Launch",
        "DELETE /api/v1/oars/{id}": "Boats.One",
        "PUT /sails/main": "Boats.One",
        "PUT /{…}/jib": "Boats.One",
        "POST /reef": "Reef.HandleAsync",
        "GET /ping": "",
        "HEAD /probe": "Boats.One",
        "OPTIONS /probe": "Boats.One",
        "POST /old": "Boats.One",
        "DELETE /api/Ropes/{id}": "RopesController.Drop",
        "GET /api/Ropes/count": "Stored.Count",
        "GET /api/Ropes": "RopesController.All",
        "POST /api/Ropes/Coil": "RopesController.CoilAsync",
        "PUT /knots/{id}": "RopesController.Knot",
        "ANY /": "HomeController.Index",
        "ANY /Home": "HomeController.Index",
        "ANY /Home/Index": "HomeController.Index",
        "ANY /Home/Help": "HomeController.Help",
        "ANY /help/{topic}": "HomeController.Help",
        "GET /Home/Edit/{id?}": "HomeController.Edit",
        "POST /Home/Edit/{id?}": "HomeController.Edit",
    }


def test_guards_come_from_groups_endpoints_and_attributes(graph):
    assert graph.guards == {
        "GET /api/v1/boats/{id:int}": ["RequireAuthorization(crew)"],
        "POST /api/v1/boats": ["RequireAuthorization(crew)", "Authorize(bosun)"],
        "DELETE /api/v1/oars/{id}": ["Audit"],
        "GET /ping": ["Authorize"],
        "POST /reef": ["Authorize(bosun)"],
        "POST /old": ["RequireAuthorization"],
        "DELETE /api/Ropes/{id}": ["Authorize"],
        "GET /api/Ropes/count": ["Authorize"],
        "POST /api/Ropes/Coil": ["Authorize", "Audit"],
        "PUT /knots/{id}": ["Authorize"],
        "POST /Home/Edit/{id?}": ["ValidateAntiForgeryToken"],
    }
    assert ("DELETE /api/v1/oars/{id}", "Audit.InvokeAsync") in graph.links("middleware")


def test_a_lambda_and_the_hosts_extensions_are_followed(graph):
    expected = {("GET /ping", "Boats.One"), ("Api/Program.cs", "Boats.AddYard")}
    assert expected <= graph.links("calls")


def test_requests_reach_their_routes(graph):
    assert {each for each in graph.links("calls") if each[1] in graph.routes} == {
        ("Harbour.One", "GET /api/v1/boats/{id:int}"),
        ("Harbour.Launch", "POST /api/v1/boats"),
        ("Harbour.Drop", "DELETE /api/Ropes/{id}"),
        ("Harbour.Hoist", "PUT /sails/main"),
        ("Harbour.Ping", "GET /ping"),
        ("IRopes.Tie", "PUT /knots/{id}"),
    }
