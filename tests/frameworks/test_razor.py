"""Razor: Blazor's components, Razor Pages and MVC's views."""

import pytest

from support.building import build_repo, run_cli

FILES = {
    "Web/Shop.csproj": "<Project><PropertyGroup><RootNamespace>Shop</RootNamespace></PropertyGroup></Project>",
    "Web/Till.cs": """
        namespace Shop.Services;
        public class Till {
            public void Pay() { }
            public string Total() => "";
            public string Name(int n) => "";
            public bool IsOpen() => true;
            public List<Line> Lines() => null;
            public void Unused() { }
        }
        public class Line { public string Label() => ""; public void Drop() { } public void Guess() { } }
    """,
    "Web/Money.cs": "namespace Shop;\npublic static class Money { public static int Round() => 1; }",
    "Web/_Imports.razor": "@using Shop.Services\n@inject Till Till\n",
    "Web/Parts/Row.razor": """
        <b>é @Item.Label() @Money.Round()</b>
        @code { [Parameter] public Line Item { get; set; } }
    """,
    "Web/Parts/Frame.razor": "@inherits LayoutComponentBase\n@Body\n",
    "Web/Screens/Pay.razor": """
        @page "/pay/{id:int}"
        @layout Frame
        @attribute [Authorize, Route("/till")]
        @* @Till.Unused() *@
        <a href="mailto:me@Till.Unused">@@Till.Unused() it's <br> 1 < 2</a>
        <button class="a @(Till.IsOpen() ? "on" : "off")" @onclick="Go">Pay</button>
        @if (Till.Lines().Count < 3)
        {
            // A brace } in a comment.
            <ul><li>{</li></ul>
            @foreach (var line in Till.Lines())
            {
                var text = $"{line}}}";
                <Row Item="line" @key="line" />
                <input @bind="note" @onchange="() => line.Drop()">
                @:Only @Till.Name(1)
            }
        }
        else { <text>@Till.Total()</text> }
        <Grid><Cell>@context.Guess()</Cell></Grid>
        <EditForm OnValidSubmit="Save" />
        @code {
            string note;
            RenderFragment Extra => @<p>@note</p>;
            void Go() { Till.Pay(); Save(); }
        }
    """,
    "Web/Screens/Pay.razor.cs": """
        namespace Shop.Screens;
        public partial class Pay {
            void Save() { }
            protected override void OnInitialized() => Go();
        }
    """,
    "Web/Pages/_ViewImports.cshtml": "@using Shop.Services\n",
    "Web/Pages/Lines/Index.cshtml": """
        @page "{id?}"
        @model IndexModel
        @{ Layout = "_Layout"; }
        <p>@Model.First.Label()</p>
        <partial name="_Note" />
        <vc:cart-total />
        <form asp-controller="Home" asp-action="Send"></form>
    """,
    "Web/Pages/Lines/Index.cshtml.cs": """
        namespace Shop.Pages.Lines;
        public class IndexModel : PageModel {
            public Services.Line First { get; set; }
            public void OnGet() { }
            public void OnPostDropAsync() { }
        }
    """,
    "Web/Pages/Shared/_Note.cshtml": "<i></i>\n",
    "Web/Views/Shared/_Layout.cshtml": '@await Html.PartialAsync("_Menu")\n@RenderBody()\n',
    "Web/Views/Shared/_Menu.cshtml": "<nav></nav>\n",
    "Web/Views/Shared/Error.cshtml": "<p></p>\n",
    "Web/Views/Shared/Components/CartTotal/Default.cshtml": "<p></p>\n",
    "Web/Views/Home/About.cshtml": "<p></p>\n",
    "Web/Views/Other/About.cshtml": "<p></p>\n",
    "Web/Home.cs": """
        public class HomeController : Controller {
            [HttpGet] public object About(int n) => View(new List<int>());
            [HttpPost] public object Send() => View("Error");
        }
        public class CartTotal : ViewComponent { public object Invoke() => View(); }
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("razor"), FILES)


def test_markup_is_read_without_errors(graph):
    assert graph.skipped == {}


def test_a_component_calls_what_its_markup_does(graph):
    called = {each.partition(":")[2] for each in graph.targets("Web/Screens/Pay.razor:Pay")}
    assert called == {
        "Frame", "Row", "Line.Drop", "Pay.Go", "Pay.Save", "Pay.OnInitialized",
        "Till.IsOpen", "Till.Lines", "Till.Name", "Till.Total",
    }  # fmt: skip
    assert graph.links("calls") >= {
        ("Pay.Go", "Till.Pay"),
        ("Pay.Go", "Pay.Save"),
        ("Pay.OnInitialized", "Pay.Go"),
        ("Row", "Line.Label"),
        ("Row", "Money.Round"),
    }


def test_uses_keep_their_places_and_an_untyped_one_is_possible(graph):
    assert "Row.razor:1:12" in run_cli("references", "Line.Label", cwd=graph.root).stdout
    assert "Pay.razor:20" in run_cli("references", "Line.Guess", cwd=graph.root).stdout


def test_pages_are_routes(graph):
    assert graph.routes == {
        "GET /pay/{id:int}": "Pay",
        "GET /till": "Pay",
        "GET /Lines/{id?}": "IndexModel.OnGet Web/Pages/Lines/Index.cshtml",
        "POST /Lines/{id?}": "IndexModel.OnPostDropAsync",
        "GET /Home/About": "HomeController.About",
        "POST /Home/Send": "HomeController.Send",
    }
    assert graph.guards == {"GET /pay/{id:int}": ["Authorize"], "GET /till": ["Authorize"]}


def test_views_are_found_in_their_folder_and_then_among_the_shared(graph):
    page = "Web/Pages/Lines/Index.cshtml"
    assert {each for each in graph.links("depends_on") if each[1].endswith(".cshtml")} == {
        ("HomeController.About", "Web/Views/Home/About.cshtml"),
        ("HomeController.Send", "Web/Views/Shared/Error.cshtml"),
        ("CartTotal.Invoke", "Web/Views/Shared/Components/CartTotal/Default.cshtml"),
        (page, "Web/Pages/Shared/_Note.cshtml"),
        (page, "Web/Views/Shared/_Layout.cshtml"),
        ("Web/Views/Shared/_Layout.cshtml", "Web/Views/Shared/_Menu.cshtml"),
    }
    called = {target for source, target in graph.links("calls") if source == page}
    assert called == {"Line.Label", "CartTotal.Invoke", "POST /Home/Send"}


def test_unfinished_and_deep_markup_is_read_in_part(tmp_path):
    files = {
        "Deep.razor": "@if (a) { <p>" * 200,
        "Open.razor": '<a b="@(c("\n@code { void F() { "',
        "Empty.cshtml": "",
        "Marks.cshtml": "@ @( @{ <a @ =\n@model\n@",
    }
    notes = build_repo(tmp_path, files).report.skipped
    assert [each.path for each in notes if "nested" in each.reason] == ["Deep.razor"]
