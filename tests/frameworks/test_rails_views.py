"""Rails' templates: what they call, and who renders them."""

import pytest

from support.building import build_repo, run_cli

VIEWS = "app/views/"
FILES = {
    "app/helpers/notes_helper.rb": """
        module NotesHelper
          def badge = icon
          def hidden; end
        end
    """,
    "app/helpers/icons_helper.rb": "module IconsHelper\n  def icon; end\nend",
    "app/models/note.rb": """
        class Note < ActiveRecord::Base
          def summary; end
        end
    """,
    "app/controllers/all.rb": """
        class ApplicationController < ActionController::Base
          helper_method :viewer
          def viewer; end
          def secret; end
        end
        class NotesController < ApplicationController
          layout "wide"
          def show
            @note = Note.find(1)
          end
          def update = render(:show)
          def create = render(partial: "flash")
          def export = render(json: {}) + Report.new.render("show")
        end
    """,
    f"{VIEWS}notes/show.html.erb": """
        <p>é <%= badge %> <%# hidden %> <%% hidden %> hidden
        <% if viewer # hidden %><%= @note.summary -%><% end %>
        <%= secret %> <%= render "form" %> <%= render @note %>
    """,
    f"{VIEWS}notes/show.json.jbuilder": "json.partial! 'notes/note'",
    f"{VIEWS}notes/_note.html.haml": """
        -# hidden
          = hidden
        - if viewer
          %p.a{title: badge}= render "form",
            a: icon
          - [1].each do |hidden|
            hidden #{@note.summary} #{hidden}
        :javascript
          - hidden
    """,
    f"{VIEWS}notes/_form.html.slim": """
        / = hidden
        - unless viewer
          a.b href=badge title="x" = icon
          p hidden #{@note.summary}
    """,
    f"{VIEWS}application/_flash.html.erb": "<%= item.summary %>",
    f"{VIEWS}layouts/application.html.erb": "<%= yield %>",
    f"{VIEWS}layouts/wide.html.erb": "<%= yield %>",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("views"), FILES)


@pytest.mark.parametrize(
    ("view", "more"),
    [
        ("show.html.erb", []),
        ("_note.html.haml", ["IconsHelper.icon"]),
        ("_form.html.slim", ["IconsHelper.icon"]),
    ],
)
def test_a_view_calls_helpers_and_what_its_controller_gives_it(graph, view, more):
    called = {end for start, end in graph.links("calls") if start == f"{VIEWS}notes/{view}"}
    assert called == {"NotesHelper.badge", "ApplicationController.viewer", "Note.summary", *more}
    assert graph.skipped == {}


def test_a_call_on_what_has_no_type_is_a_possible_use(graph):
    assert "_flash.html.erb:1" in run_cli("callers", "Note.summary", cwd=graph.root).stdout


def test_a_helper_calls_another_modules_helper(graph):
    assert ("NotesHelper.badge", "IconsHelper.icon") in graph.links("calls")


def test_who_renders_what(graph):
    links = {tuple(end.removeprefix(VIEWS) for end in each) for each in graph.links("depends_on")}
    assert links == {
        ("ApplicationController", "layouts/application.html.erb"),
        ("NotesController", "layouts/wide.html.erb"),
        ("NotesController.show", "notes/show.html.erb"),
        ("NotesController.show", "notes/show.json.jbuilder"),
        ("NotesController.update", "notes/show.html.erb"),
        ("NotesController.update", "notes/show.json.jbuilder"),
        ("NotesController.create", "application/_flash.html.erb"),
        ("notes/show.html.erb", "notes/_form.html.slim"),
        ("notes/show.html.erb", "notes/_note.html.haml"),
        ("notes/show.json.jbuilder", "notes/_note.html.haml"),
        ("notes/_note.html.haml", "notes/_form.html.slim"),
    }
