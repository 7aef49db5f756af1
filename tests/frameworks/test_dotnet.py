""".NET's tables, messages, services, settings and RPCs."""

import pytest

from support.building import build_repo

FILES = {
    "Yard/Yard.csproj": "<Project />",
    "Yard/Model.cs": """
        namespace Yard;
        public class Boat { public void Sink() { } }
        public class Yacht : Boat { }
        [Table("rope_coils")] public class Rope { }
        public class Sail { }
        public class Oar { }
        public class Db : DbContext {
            public DbSet<Boat> Boats { get; set; }
            public DbSet<Yacht> Yachts { get; set; }
            public DbSet<Rope> Ropes => Set<Rope>();
            public DbSet<Sail> Sails { get; set; }
            protected override void OnModelCreating(ModelBuilder model) {
                model.Entity<Oar>(each => each.HasKey("Id"));
                model.Entity<Boat>().OwnsOne(b => b.Flag).ToTable("flags");
            }
        }
    """,
    "Yard/SailMap.cs": """
        namespace Yard;
        class SailMap : IEntityTypeConfiguration<Sail> {
            public void Configure(EntityTypeBuilder<Sail> sail) => sail.ToTable("canvas", "yard");
        }
    """,
    "Yard/Store.cs": '''
        namespace Yard;
        public class Store(Db db, IDbConnection sql, List<Boat> kept) {
            public async Task Sink(int id) {
                var boat = await db.Boats.Include(b => b.Crew).FirstAsync(b => b.Id == id);
                boat.Sink();
                db.Remove(boat);
            }
            public void Yachts() => db.Yachts.Count();
            public object Ropes() => from rope in db.Ropes select rope;
            public void Sew() => db.Sails.Add(new Sail());
            public void Burn() => db.Set<Oar>().Where(o => o.Broken).ExecuteDelete();
            public void Keep(Boat boat) { kept.Add(boat); kept.Where(b => true); }
            const string Berths = "berths";
            public void Berth() => sql.QueryAsync<int>($@"SELECT ""Id"" FROM {Berths}");
            public void Log() {
                var command = sql.CreateCommand();
                command.CommandText = """
                    INSERT INTO logbook (line) VALUES (@line)
                    """;
            }
        }
    ''',
    "Yard/Messages.cs": """
        namespace Yard;
        public static class Launch {
            public record Command : IRequest;
            public class Handler : IRequestHandler<Command> { public Task Handle(Command c) => null; }
        }
        public static class Scrap {
            public record Command : IRequest;
            public class Handler : IRequestHandler<Command> { public Task Handle(Command c) => null; }
        }
        public record Painted : INotification;
        public class Dry : INotificationHandler<Painted> { public Task Handle(Painted p) => null; }
        public record Sold : Bus.Event;
        public class Office(IMediator mediator, Bus.IBus bus, ILogger log) {
            List<INotification> events;
            public void Order() => mediator.Send(new Launch.Command());
            public void Paint() => events.Add(new Painted());
            public void Sell() { Bus.Event sold = new Sold(); bus.PublishAsync(sold); }
            public void Direct(Bus.IEventHandler<Scrap.Command> h) => h.Handle(new Scrap.Command());
            public void Note() => log.LogInformation("{}", new Sold());
        }
    """,
    "Bus/Bus.cs": """
        namespace Bus;
        public record Event;
        public interface IBus { Task PublishAsync(Event e); }
        public interface IEventHandler<T> { Task Handle(T e); }
    """,
    "Bank/Bank.csproj": "<Project />",
    "Bank/Bank.cs": """
        namespace Bank;
        public record Sold : Bus.Event;
        public class Bill : Bus.IEventHandler<Sold> { public Task Handle(Sold e) => null; }
        public class SoldValidator : AbstractValidator<Sold> { public void Handle(Sold e) { } }
        public record Painted : INotification;
        public class Pay : INotificationHandler<Painted> { public Task Handle(Painted p) => null; }
        public class Clock : BackgroundService { protected override Task ExecuteAsync() => null; }
        public class Teller : Vault.VaultBase { public override Task Open(Key key) => null; }
        public class Setup(IConfiguration config, Vault.VaultClient vault, Dictionary<string, int> map) {
            public void Register(IServiceCollection all) => all.AddScoped<IBill, Bill>().AddHostedService<Clock>();
            public void Find(IServiceScope s) => s.ServiceProvider.GetRequiredService<Bill>().Handle(null);
            public void Open() => vault.OpenAsync(new Key());
            public void Read() {
                Environment.GetEnvironmentVariable("BANK_MODE");
                config.GetSection("Rates").GetValue<int>("Base");
                config.GetConnectionString("Main");
                var both = config["Mail:Host"] + map["NotASetting"];
            }
        }
    """,
    "vault.proto": 'syntax = "proto3";\nservice Vault {\n  rpc Open(Key) returns (Key);\n}\n',
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("dotnet"), FILES)


def test_an_entity_has_the_table_that_is_named_in_the_best_way(graph):
    assert graph.links("defines_schema") == {
        ("Boat", "Boats"),
        ("Yacht", "Boats"),
        ("Rope", "rope_coils"),
        ("Sail", "canvas"),
        ("Oar", "Oar"),
    }
    tables = {each["name"] for each in graph.nodes.values() if each["type"] == "table"}
    assert tables == {"Boats", "rope_coils", "canvas", "Oar", "berths", "logbook"}


def test_queries_read_and_write_tables(graph):
    assert graph.links("reads_from") == {
        ("Store.Sink", "Boats"),
        ("Store.Yachts", "Boats"),
        ("Store.Ropes", "rope_coils"),
        ("Store.Burn", "Oar"),
        ("Store.Berth", "berths"),
    }
    assert graph.links("writes_to") == {
        ("Store.Sink", "Boats"),
        ("Store.Sew", "canvas"),
        ("Store.Burn", "Oar"),
        ("Store.Log", "logbook"),
    }
    assert ("Store.Sink", "Boat.Sink") in graph.links("calls")


def test_only_a_bus_between_services_goes_by_a_messages_simple_name(graph):
    assert graph.links("publishes") == {
        ("Office.Order", "Launch.Handler.Handle"),
        ("Office.Direct", "Scrap.Handler.Handle"),
        ("Office.Paint", "Dry.Handle"),
        ("Office.Sell", "Bill.Handle"),
    }


def test_services_are_registered_and_looked_up(graph):
    assert ("Setup.Register", "Bill") in graph.links("depends_on")
    expected = {("Setup.Register", "Clock.ExecuteAsync"), ("Setup.Find", "Bill.Handle")}
    assert expected <= graph.links("calls")


def test_settings_are_read_by_their_full_keys(graph):
    read = {target for source, target in graph.links("depends_on") if source == "Setup.Read"}
    assert read == {"BANK_MODE", "Rates", "Rates:Base", "ConnectionStrings:Main", "Mail:Host"}


def test_an_rpc_is_joined_without_its_generated_classes(graph):
    assert graph.routes == {"Open": "Teller.Open"}
    assert ("Setup.Open", "Vault.Open") in graph.links("calls")
