"""Flags and arguments as users type them."""

import pytest

from harness import OPTGYM, run


@pytest.mark.parametrize(
    "words",
    [
        ["import", "mine", "[src]"],
        ["import", "mine", "--cflags=", "[src]"],
        ["import", "mine", "--cflags", "-DA -DB", "--", "-a.c"],
        [
            "--split=test",
            "--sandbox=false",
            "import",
            "mine",
            "--project=x",
            "--project",
            "y",
            "[src]",
        ],
    ],
)
def test_each_word_is_taken_as_it_was_typed(tmp_path, monkeypatch, words):
    monkeypatch.setenv("OPTGYM_DATA_DIR", str(tmp_path / "data"))
    (tmp_path / "[src]").mkdir()
    for name in ("[src]/a.c", "-a.c"):
        (tmp_path / name).write_text("int f(void) { return 1; }")
    assert b"mine has 1 benchmark" in run(OPTGYM, "datasets", *words, cwd=tmp_path)


def test_help_names_a_commands_arguments_and_flags():
    said = run(OPTGYM, "help", "datasets", "import").decode()
    assert "DATASET PATH..." in said
    assert "--link-files" in said
