import pytest

from linkavenger import Settings, SettingsError


def test_a_file_and_python_give_the_same_settings(tmp_path):
    file = tmp_path / "link.toml"
    file.write_text('source-class = "schema:Person"\r\nignore = ["a:x", "a:y"]', encoding="utf-8-sig")
    assert Settings.from_toml(file) == Settings(source_class=["schema:Person"], ignore=("a:x", "a:y"))


@pytest.mark.parametrize(
    ("text", "message"),
    [("sauce = 1", "no setting sauce"), ("ignore = 3", "ignore cannot be 3"), ("ignore = [", "Cannot read")],
)
def test_a_bad_file_names_the_cause(tmp_path, text, message):
    (tmp_path / "link.toml").write_text(text)
    with pytest.raises(SettingsError, match=message):
        Settings.from_toml(tmp_path / "link.toml")
