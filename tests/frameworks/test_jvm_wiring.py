"""Beans, Lombok, events, topics, RPCs and settings on the JVM."""

import pytest

from support.building import build_repo

FILES = {
    "Kiln.java": """package pots; import lombok.*; import lombok.experimental.Accessors;
        @Data @Builder(toBuilder = true) @Accessors(chain = true)
        class Kiln { private Door door; void fire() {} }
        class Door { @Getter private Kiln kiln; private Kiln spare; void shut() {} }""",
    "Shed.java": """package pots; import org.springframework.context.ApplicationContext;
        class Shed {
            void got(Kiln k) { k.getDoor().getKiln().fire(); }
            void set(Kiln k) { k.setDoor(null).fire(); }
            void built() { Kiln.builder().door(null).build().toBuilder().build().fire(); }
            void unmarked(Door d) { d.getSpare().fire(); }
            void bean(ApplicationContext c) { c.getBean("door", Door.class).shut(); }
        }""",
    "News.java": """package pots;
        import org.springframework.amqp.rabbit.annotation.*;
        import org.springframework.amqp.rabbit.core.RabbitTemplate;
        import org.springframework.beans.factory.annotation.Value;
        import org.springframework.context.*; import org.springframework.context.event.EventListener;
        import org.springframework.kafka.annotation.KafkaListener;
        import org.springframework.kafka.core.KafkaTemplate;
        class Fired {} class Cracked extends Fired {} class Sold {}
        class News {
            static final String GLAZED = "glazed";
            ApplicationEventPublisher events; KafkaTemplate<String, String> kafka; RabbitTemplate mq;
            @Value("${pots.lateTopic:late}") String late;
            void crack() { events.publishEvent(new Cracked()); }
            void glaze() { kafka.send(GLAZED, "x"); }
            void delay() { kafka.send(late, "x"); }
            void ship() { mq.convertAndSend("pots", "shipped", "x"); }
            void other(ext.Mail mail) { mail.send(GLAZED, "x"); }
            @EventListener void onFired(Fired e) {}
            @EventListener(Sold.class) void onSold() {}
            @KafkaListener(topics = {GLAZED, "${pots.lateTopic}"}) void onTopic() {}
            @RabbitListener(bindings = @QueueBinding(value = @Queue("q"), key = "shipped"))
            void onShipped() {}
        }
        class Sweeper implements ApplicationListener<Cracked> {
            public void onApplicationEvent(Cracked e) {}
        }""",
    "clay.proto": 'syntax = "proto3";\nservice Clay { rpc DigUp(A) returns (A); }\nmessage A {}\n',
    "Pit.java": """package pots;
        class Pit extends pots.ClayGrpc.ClayImplBase { public void digUp(A a) {} }
        class Spade {
            private ClayGrpc.ClayBlockingStub stub;
            void dig() { stub.withDeadlineAfter(1).digUp(null).getA(); }
            void no(Pit2 p) { p.digUp(); }
        }""",
    "shop.graphqls": "type Query { vase: String }\n",
    "Shop.java": """package pots; import org.springframework.graphql.data.method.annotation.*;
        class Shop { @QueryMapping("vase") String one() {} String vase() {} }""",
    "Heat.java": """package pots;
        import org.springframework.boot.context.properties.ConfigurationProperties;
        @ConfigurationProperties("kiln") record Heat(int maxDegrees) {
            static String env(String name) { return System.getenv(name); }
            void fuel() { env("FUEL"); System.getenv().getOrDefault("FLUE", "open"); }
        }""",
    "Wheel.kt": """package wheel
import org.springframework.beans.factory.annotation.Value
import org.springframework.context.ApplicationContext

class Wheel(@Value("\\${wheel.speed}") val speed: Int) {
    fun spin() = System.getenv("PEDAL")
}

fun start(context: ApplicationContext) = context.getBean(Wheel::class.java).spin()
""",
}  # fmt: skip


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("wiring"), FILES)


def test_chains_go_through_lombok_and_the_container(graph):
    assert {each for each in graph.links("calls") if each[0].startswith(("Shed", "start"))} == {
        ("Shed.got", "Kiln.fire"),
        ("Shed.set", "Kiln.fire"),
        ("Shed.built", "Kiln.fire"),
        ("Shed.bean", "Door.shut"),
        ("start", "Wheel.spin"),
    }


def test_events_and_topics(graph):
    assert graph.links("publishes") == {
        ("News.crack", "News.onFired"),
        ("News.crack", "Sweeper.onApplicationEvent"),
        ("News.glaze", "News.onTopic"),
        ("News.delay", "News.onTopic"),
        ("News.ship", "News.onShipped"),
    }


def test_grpc_and_graphql(graph):
    assert graph.links("routes") == {("Clay.DigUp", "Pit.digUp"), ("Query.vase", "Shop.one")}
    assert {a for a, b in graph.links("calls") if b == "Clay.DigUp"} == {"Spade.dig"}


def test_settings(graph):
    assert {each for each in graph.links("depends_on") if not each[0].startswith("Clay")} == {
        ("News", "pots.late-topic"),
        ("News.onTopic", "pots.late-topic"),
        ("Heat", "kiln.max-degrees"),
        ("Heat.fuel", "FUEL"),
        ("Heat.fuel", "FLUE"),
        ("Wheel", "wheel.speed"),
        ("Wheel.spin", "PEDAL"),
    }
