"""Spring's constants, base classes, entities and settings, which change in other files."""

MAIN = "src/main/java/"
WEB = "import org.springframework.web.bind.annotation.*;\n"
JPA = "import jakarta.persistence.*;\n"
DATA = "import org.springframework.data.repository.CrudRepository;\n"

VERSIONS = {
    MAIN + "Paths.java": [
        'class Paths { static final String OARS = "/oars"; }',
        'class Paths { static final String OARS = "/paddles"; }',
        None,
    ],
    MAIN + "Base.java": [
        WEB + 'class Base { @GetMapping("/{id}") String one() { return "oar"; } }',
        WEB + 'class Base { @PostMapping("/{id}") String one() { return "oar"; } }',
        "class Base {}",
    ],
    MAIN + "Oars.java": [
        WEB + "@RestController @RequestMapping(Paths.OARS) class Oars extends Base {\n"
        "Rack rack; @PutMapping void put() { rack.save(null); } }",
    ],
    MAIN + "Rack.java": [
        DATA + "interface Rack extends CrudRepository<Oar, Long> { Oar findByName(); }",
        DATA + "interface Rack extends CrudRepository<Blade, Long> {}",
    ],
    MAIN + "Oar.java": [
        JPA + "@Entity class Oar { @OneToOne(cascade = CascadeType.ALL) private Blade blade; }",
        JPA + '@Entity @Table(name = "oars") class Oar { @OneToOne private Blade blade; }',
        "class Oar {}",
    ],
    MAIN + "Blade.java": [
        JPA + "@Entity class Blade {}",
        JPA + "@Entity class Blade extends Oar {}",
    ],
    "src/main/resources/application.properties": [
        "server.servlet.context-path=/a\n",
        "server.servlet.context-path=/b\n",
        None,
    ],
    "src/main/resources/templates/oar.html": ['<a th:href="@{/oars/1}">', "<p>", None],
}
