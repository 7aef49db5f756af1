"""The tables that JPA, Spring Data, JDBC and MyBatis's annotations read and write."""

import pytest

from support.building import build_repo

JPA = "package vine; import jakarta.persistence.*; import java.util.*;\n"
FILES = {
    "Entities.java": JPA + """
        @Entity @Table(name = "barrels") class Barrel {
            @OneToMany(cascade = CascadeType.ALL) private List<TastingNote> notes = new ArrayList<>();
            @ManyToMany(fetch = FetchType.EAGER) @JoinTable(name = "blends") private Set<Grape> grapes;
            @ManyToOne private Cellar cellar;
        }
        @Entity class TastingNote {}
        @Entity(name = "Variety") class Grape {}
        @Entity class RedGrape extends Grape {}
        @Entity @Inheritance(strategy = InheritanceType.JOINED) class Cellar {}
        @Entity class Cave extends Cellar {}
        class Label {}""",
    "Repositories.java": """package vine; import org.springframework.data.jpa.repository.*;
        interface Base<T> extends JpaRepository<T, Long> {}
        interface Barrels extends Base<Barrel> {}
        interface Cellars extends JpaRepository<Cellar, Long> {
            Cellar findByName(String name);
            void deleteByName(String name);
            @Query("select c from Cellar c, Variety v where c.name = 'from Cave'") void both();
            @Modifying @Query("delete from TastingNote") void forget();
            @Query(value = \"""
                select * from "rents" where due < :day\""", nativeQuery = true) void due();
        }""",
    "Work.java": JPA + """
        import java.sql.Connection; import org.springframework.jdbc.core.JdbcTemplate;
        class Work {
            private static final String TABLE = "corks";
            private Barrels barrels; private Cellars cellars; EntityManager em; JdbcTemplate jdbc;
            void fill(Barrel b) { barrels.save(b); }
            void look() { barrels.findAll(); }
            void touch() { Cave c = em.find(Cave.class, 1); em.merge(c); }
            void ask() { em.createQuery("update Cellar set cold = true"); }
            private void run(String sql) { jdbc.update(sql); }
            void cork() { run("insert into " + TABLE + " values (?)"); }
            void plain(Connection c) { c.prepareStatement("select 1 from " + TABLE); }
            void no(Map<String, Barrel> m, ext.Store s) { s.save(m.get("")); s.update("delete from x"); }
        }""",
    "Presses.java": """package vine; import org.apache.ibatis.annotations.*;
        @Mapper interface Presses {
            @Update({"<script>update presses", "<set>a = #{a},</set></script>"}) void oil();
        }""",
    "Vats.java": """package vine; import com.baomidou.mybatisplus.annotation.TableName;
        import com.baomidou.mybatisplus.extension.service.impl.ServiceImpl;
        @TableName("vats") class Vat {} interface VatMapper {}
        class Vats extends ServiceImpl<VatMapper, Vat> {
            void fill() { save(null); }
            void peek() { baseMapper.selectList(null); }
        }""",
    "Bottles.kt": """package bottles
import jakarta.persistence.*
import org.springframework.data.repository.CrudRepository

@Entity
@Table(name = "bottles")
class Bottle(@OneToOne(cascade = [CascadeType.PERSIST]) val seal: Seal?)

@Entity
class Seal

interface Bottles : CrudRepository<Bottle, Long> {
    fun countByYear(year: Int): Int
}

class Line(private val bottles: Bottles, private val em: EntityManager) {
    fun cap(bottle: Bottle) = bottles.save(bottle)
    fun count() = em.createNativeQuery(\"""select 1 from crates\""".trimIndent())
    fun check() = em.find(Seal::class.java, 1)
}
""",
}  # fmt: skip


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("data"), FILES)


def _tables(graph, kind):
    links = graph.links(kind)
    return {user: " ".join(sorted(b for a, b in links if a == user)) for user, _ in links}


def test_entities_have_tables(graph):
    assert _tables(graph, "defines_schema") == {
        "Barrel": "barrels blends",
        "TastingNote": "tasting_note",
        "Grape": "variety",
        "RedGrape": "variety",
        "Cellar": "cellar",
        "Cave": "cave",
        "Bottle": "bottles",
        "Seal": "seal",
        "Vat": "vats",
    }


def test_reads(graph):
    assert _tables(graph, "reads_from") == {
        "Cellars.findByName": "cellar",
        "Cellars.both": "cellar variety",
        "Cellars.due": "rents",
        "Work.look": "barrels blends variety",
        "Work.touch": "cave",
        "Work.plain": "corks",
        "Bottles.countByYear": "bottles",
        "Vats.peek": "vats",
        "Line.count": "crates",
        "Line.check": "seal",
    }


def test_writes(graph):
    assert _tables(graph, "writes_to") == {
        "Cellars.deleteByName": "cellar",
        "Cellars.forget": "tasting_note",
        "Work.fill": "barrels tasting_note",
        "Work.touch": "cave",
        "Work.ask": "cellar",
        "Work.cork": "corks",
        "Presses.oil": "presses",
        "Vats.fill": "vats",
        "Line.cap": "bottles seal",
    }
