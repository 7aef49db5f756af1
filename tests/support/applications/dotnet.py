"""Groups, table names, imports and code-behind that change in one C# file and matter in another."""

APP = "var app = WebApplication.CreateBuilder().Build();\n"
MAP = "static class Api { public static void MapApi(this IEndpointRouteBuilder app) { %s } }\n"
TILL = "namespace %s; public class Till { public void Pay() { } }\n"
TABLE = 'class Map { void Configure(EntityTypeBuilder<Boat> boat) => boat.ToTable("%s"); }\n'

VERSIONS = {
    "Shop.csproj": ["<Project />", "<Project><RootNamespace>Store</RootNamespace></Project>", None],
    "Program.cs": [f"{APP}app.MapApi();\n", f'{APP}app.MapGroup("v2").MapApi();\n', None],
    "Api.cs": [MAP % 'app.MapGet("/boats", (Db db) => db.Boats.ToList());', MAP % ""],
    "Db.cs": [
        "class Boat { }\nclass Db : DbContext { public DbSet<Boat> Boats { get; set; } }\n",
        "class Boat { }\nclass Db : DbContext { public DbSet<Boat> Boats => Set<Boat>(); }\n",
    ],
    "Map.cs": [TABLE % "hulls", TABLE % "ships", None],
    "Till.cs": [TILL % "Shop", TILL % "Store", TILL % "Money"],
    "_Imports.razor": ["@using Money\n", "@using System\n", None],
    "Pay.razor": [
        '@page "/pay"\n@inject Till Till\n<a @onclick="Go"></a>\n',
        "@inject Till Till\n@code { void Go() => Till.Pay(); }\n",
    ],
    "Pay.razor.cs": [
        "partial class Pay { void Go() => Till.Pay(); }\n",
        "[Authorize] partial class Pay { void OnInitialized() { } }\n",
        None,
    ],
}
