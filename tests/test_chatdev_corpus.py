"""ChatDev's own workflows: `check` is right about each, and those that can, run to their end."""

import shutil

import pytest

from support.chatdev import model_environment, run_with_answers
from support.mock_model import MockModel

RUNNABLE = """
    ChatDev_v1 MACNet_Node_sub MACNet_optimize_sub MACNet_v1 data_visualization_basic
    data_visualization_enhanced_v3 deep_research_executor_sub deep_research_v1 demo_code
    demo_dynamic demo_edge_transform demo_loop_counter demo_loop_timer demo_majority_voting
    demo_simple_memory demo_sub_graph demo_sub_graph_path net_example_en reflexion_product skills
    spring_text_image_EN subgraphs/article_discuss subgraphs/reflexion_loop
""".split()

LACKING = {
    "GameDev_with_manager": ["MODEL is not set", "python.exe"],
    "blender_3d_builder_hub": ["uvx"],
    "blender_3d_builder_simple": ["uvx"],
    "blender_scientific_illustration_with_human": ["uvx"],
    "demo_file_memory": ["tests/file_memory_test"],
    "demo_mem0_memory": ["mem0"],
    "general_problem_solving_team": ["video", "weather"],
    "react": ["get_webpage_content", "get_weather"],
    "subgraphs/react_agent": ["get_webpage_content", "get_weather"],
}

# It has the words that end their loops, and code for the nodes that run some.
REPLY = ("<INFO> Finished. <INFO> FINISHED. Verdict: STOP. DRAW and VISUALIZE. <Query>: q\n"
         "<API>compile()</API>\nmain.py\n```python\nprint('ran')\n```\n")


class AgreeableModel(MockModel):
    def respond(self, request):
        return REPLY


@pytest.fixture
def model(weir, shared):
    shutil.copytree(shared / "corpus/chatdev", weir.folder, dirs_exist_ok=True,
                    copy_function=shutil.copyfile)
    weir.folder.chmod(0o755)
    with AgreeableModel() as mock:
        yield mock


def test_every_file_is_accounted_for(shared):
    folder = shared / "corpus/chatdev"
    names = {str(path.relative_to(folder).with_suffix("")) for path in folder.rglob("*.yaml")}
    assert names == {*RUNNABLE, *LACKING, "demo_mcp"}


@pytest.mark.parametrize("name", RUNNABLE)
def test_it_runs_to_its_end(weir, model, name):
    run = run_with_answers(weir, model, f"{name}.yaml", "Make a game.", lambda: f"ACCEPT\n{REPLY}")
    assert run["status"] == "succeeded", run["error"]
    for node in run["nodes"].values():
        assert "Error calling model" not in (node["output"] or "")


@pytest.mark.parametrize("name", LACKING)
def test_check_names_what_it_lacks(weir, model, name):
    env = {**model_environment(model), "PATH": str(weir.folder)}
    done = weir("check", f"{name}.yaml", env=env, exits=2)
    for word in LACKING[name]:
        assert word in done.stdout + done.stderr


@pytest.mark.parametrize("name", LACKING)
def test_it_is_drawn_and_imported_all_the_same(weir, model, name):
    weir("graph", f"{name}.yaml")
    weir("import", f"{name}.yaml", "-o", "native.yaml")
    assert weir.read("native.yaml").count('no "provider"') <= 1


def test_a_file_that_names_no_model_runs_once_it_is_given_one(weir, model):
    weir.env["MODEL"] = "m"
    model.respond = lambda request: f"core developer APPROVE\n{REPLY}"
    run = run_with_answers(weir, model, "GameDev_with_manager.yaml", "Go.", lambda: "ACCEPT")
    assert (run["status"], run["nodes"]["Core_Developer"]["status"]) == ("succeeded", "succeeded")
