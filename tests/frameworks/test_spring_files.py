"""A Spring application's settings, Thymeleaf templates and MyBatis mappers."""

import pytest

from support.building import build_repo, run_cli

RESOURCES = "src/main/resources/"
VIEWS = RESOURCES + "templates/"
FILES = {
    RESOURCES + "application.yml": """
        server: {servlet: {contextPath: "${BASE:/mill}"}}
        flour: {secret: hunter2-rye}
        ---
        spring.config.activate.on-profile: night
        server.servlet.context-path: /night
    """,
    RESOURCES + "application-day.properties": "server.servlet.context-path=/day\nflour.maxBags=${BAGS}\n",
    "src/main/java/mill/Sacks.java": """package mill;
        import org.springframework.security.access.annotation.Secured;
        import org.springframework.stereotype.Controller;
        import org.springframework.web.bind.annotation.*;
        import org.springframework.web.servlet.ModelAndView;
        @Controller @Secured("MILLER") class Sacks {
            @ModelAttribute Sack fresh() {}
            @GetMapping("/sacks/new") String form() { return full() ? "sacks/one" : "sacks/form"; }
            @PostMapping("/sacks/new") String add(int id) { return "redirect:/sacks/" + id; }
            @GetMapping("/sacks/{id}") ModelAndView one() { return new ModelAndView("sacks/one"); }
            @Secured("OWNER") @DeleteMapping("/sacks/{id}") @ResponseBody
            String drop() { return "frame"; }
        }
        class Sack { int getWeight() {} }
        interface SackMapper { void heavy(); void refill(); }""",
    VIEWS + "frame.html": """<html xmlns:th="http://www.thymeleaf.org">
        <link th:href="@{/sacks/style}"><!-- <a th:href="@{/sacks/1}"> -->
        <a th:href="@{/sacks/new(from=${page})}">New</a>""",
    VIEWS + "sacks/form.html": """<html th:replace="~{frame :: page(~{::form})}">
        <form method="post" th:object="${sack}"></form>""",
    VIEWS + "sacks/one.html": """<div th:insert="frame :: menu"></div>
        <b th:text="${sack.weight}"></b>
        <form th:action="@{/sacks/{id}(id=${sack.id})}" th:method="delete"></form>
        <a th:href="@{|/sacks/${sack.next}|}">Next</a>""",
    RESOURCES + "SackMapper.xml": """<?xml version="1.0"?>
        <mapper namespace="mill.SackMapper">
          <sql id="all">select * from sacks s</sql>
          <select id="heavy"><include refid="all"/>
            <choose><when test="a">join farms f on f.id = s.farm</when>
              <otherwise>join barns b on b.id = s.barn</otherwise></choose>
            <where><if test="w">and weight &gt; #{w}</if>
              and id in <foreach open="(" close=")" item="i">#{i}</foreach></where>
          </select>
          <update id="refill">update sacks <set><if test="w">weight = #{w},</if></set></update>
        </mapper>""",
}  # fmt: skip


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("mill"), FILES)


def test_routes_are_under_the_context_path_of_the_default_profile(graph):
    assert graph.routes == {
        "GET /mill/sacks/new": "Sacks.form",
        "POST /mill/sacks/new": "Sacks.add",
        "GET /mill/sacks/{id}": "Sacks.one",
        "DELETE /mill/sacks/{id}": "Sacks.drop",
    }


def test_a_methods_check_takes_the_place_of_its_classs(graph):
    listed = run_cli("routes", "--root", graph.root).stdout
    assert (listed.count("Secured(MILLER)"), listed.count("Secured(OWNER)")) == (3, 1)
    assert ("GET /mill/sacks/new", "Sacks.fresh") in graph.links("middleware")


def test_views_fragments_and_settings(graph):
    assert {
        (a.removeprefix(VIEWS), b.removeprefix(VIEWS)) for a, b in graph.links("depends_on")
    } == {
        ("Sacks.form", "sacks/one.html"),
        ("Sacks.form", "sacks/form.html"),
        ("Sacks.one", "sacks/one.html"),
        ("sacks/form.html", "frame.html"),
        ("sacks/one.html", "frame.html"),
        (RESOURCES + "application.yml", "BASE"),
        (RESOURCES + "application-day.properties", "BAGS"),
    }
    assert (RESOURCES + "application-day.properties", "flour.max-bags") in graph.links("configures")
    assert "hunter2" not in str(graph.json)


def test_links_forms_and_redirects_are_requests(graph):
    assert {(a.removeprefix(VIEWS), b) for a, b in graph.links("calls")} == {
        ("frame.html", "GET /mill/sacks/new"),
        ("sacks/form.html", "POST /mill/sacks/new"),
        ("sacks/one.html", "DELETE /mill/sacks/{id}"),
        ("sacks/one.html", "GET /mill/sacks/{id}"),
        ("Sacks.add", "GET /mill/sacks/{id}"),
    }


def test_a_property_is_a_possible_use_of_its_getter(graph):
    assert (
        "sacks/one.html:2" in run_cli("references", "Sack.getWeight", "--root", graph.root).stdout
    )


def test_a_mappers_methods_use_the_tables_of_its_statements(graph):
    assert (RESOURCES + "SackMapper.xml", "src/main/java/mill/Sacks.java") in graph.links(
        "implements"
    )
    assert {b for a, b in graph.links("reads_from") if a == "SackMapper.heavy"} == {
        "sacks",
        "farms",
        "barns",
    }
    assert ("SackMapper.refill", "sacks") in graph.links("writes_to")
