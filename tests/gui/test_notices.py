from sid_desktop.gui import notices


def test_notices_neither_move_the_page_nor_push_an_undo_away(newcomer):
    window, done = newcomer.window, []
    before = window.page.mapToGlobal(window.page.rect().center())
    window.workspace.report("Deleted.", lambda: done.append("undo"))
    undo = newcomer.wait(lambda: newcomer.button("Undo"))
    for number in range(10):
        window.workspace.warned.emit(f"Warning {number}")
    assert window.notices.texts == ["Deleted.", "Warning 7", "Warning 8", "Warning 9"]
    newcomer.wait(lambda: window.childAt(undo.mapTo(window, undo.rect().center())) is undo)
    assert window.page.mapToGlobal(window.page.rect().center()) == before
    undo.click()
    newcomer.reads("Undone")
    assert done == ["undo"]


def test_an_undo_goes_with_its_notice(newcomer, monkeypatch):
    window, done = newcomer.window, []
    window.workspace.report("Slow.", lambda: done.append("slow"))
    monkeypatch.setattr(notices, "UNDO_MS", 10)
    window.workspace.report("Quick.", lambda: done.append("quick"))
    newcomer.wait(lambda: window.notices.texts == ["Slow."])
    window.notices.undo_latest()
    newcomer.reads("Undone")
    assert done == ["slow"]


def test_a_repeated_warning_shows_once(newcomer):
    for _ in range(2):
        newcomer.window.workspace.warned.emit("The disk is full.")
    assert newcomer.window.notices.texts == ["The disk is full."]
