"""The tables of SQLAlchemy, SQLModel and Flask-SQLAlchemy, and SQL in Python's strings."""

import pytest

from support.building import build_repo

FILES = {
    "classic.py": """
        import sqlalchemy as sa
        from sqlalchemy.orm import Session, declarative_base
        Base = declarative_base()
        berths = sa.Table("berths", Base.metadata)
        class Boat(Base):
            __tablename__ = "boats"
            name = sa.Column(sa.String)
        class Yacht(Boat): ...
        class Named(Base):
            @sa.orm.declared_attr
            def __tablename__(cls): return cls.__name__.lower()
        class LifeRaft(Named): ...
        def column(session: Session): session.execute(sa.select(Yacht.name).join(berths))
        def purge(db): db.query(Boat).filter_by(sunk=True).delete()
        def core(): berths.insert()
        def text(session: Session): session.execute(sa.text("SELECT * FROM tides"))
        def no_query(seen, session: Session, boat: Boat):
            seen.add(Boat()), session.add(boat.owner)
    """,
    "modern.py": """
        from sqlmodel import Session, SQLModel, select
        class HeroBase(SQLModel): ...
        class SuperHero(HeroBase, table=True): ...
        def create(session: Session, given): session.add(SuperHero.model_validate(given))
        def remove(session: Session): session.delete(session.exec(select(SuperHero)).first())
    """,
    "web.py": """
        import sqlite3
        from flask_sqlalchemy import SQLAlchemy
        db = SQLAlchemy()
        class BlogPost(db.Model): ...
        def listed(): BlogPost.query.filter_by(draft=False).all()
        def post(): db.session.add(BlogPost())
        def run(sql): sqlite3.connect("a.db").execute(sql)
        def wrapped(): run("INSERT INTO visits VALUES (?)")
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("sqlalchemy"), FILES)


def test_models_have_their_tables(graph):
    expected = {("Boat", "boats"), ("SuperHero", "superhero"), ("BlogPost", "blog_post")}
    assert graph.links("defines_schema") == expected | {("LifeRaft", "liferaft")}


def test_reads(graph):
    assert graph.links("reads_from") == {
        ("column", "boats"),
        ("column", "berths"),
        ("purge", "boats"),
        ("text", "tides"),
        ("remove", "superhero"),
        ("listed", "blog_post"),
    }


def test_writes(graph):
    assert graph.links("writes_to") == {
        ("purge", "boats"),
        ("core", "berths"),
        ("create", "superhero"),
        ("remove", "superhero"),
        ("post", "blog_post"),
        ("wrapped", "visits"),
    }
