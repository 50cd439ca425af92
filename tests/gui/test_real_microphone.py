"""The whole product: the real window, through the real PortAudio, in real time."""

from sid_desktop.audio import RATE
from sid_desktop.gui.enroll.wizards import VoiceWizard
from tests.gui.user import enrollment_file, other_speech

SPEECH_SECONDS = 15


def enroll(user, microphone, name):
    user.menu("Enroll by voice…")
    wizard = user.dialog(VoiceWizard)
    user.say_who(wizard.who.form, name)
    user.click("Next")
    user.click("Next")
    user.click("Record")
    user.wait(lambda: wizard.record.recorders[-1].status().seconds)
    microphone.play(enrollment_file(name))
    user.wait(lambda: wizard.record.speech_seconds >= SPEECH_SECONDS)
    microphone.hush()
    user.click("Next")
    user.click("Next")
    user.click("Save")
    user.dialog_closes(VoiceWizard)


def test_two_enrolled_voices_are_named_and_a_stranger_is_not(virtual_mic, launch):
    user = launch()
    enroll(user, virtual_mic, "Linda")
    enroll(user, virtual_mic, "John")
    user.sees_people("John", "Linda")

    shown = []
    user.window.listen.now.headlined.connect(lambda line: shown.append(line.title))
    user.click("Start listening")
    user.sees_speaking("Listening…")
    for voice, expected in (("Linda", "Linda"), ("John", "John"), ("Cori", "Guest 1")):
        shown.clear()
        player = virtual_mic.play(other_speech(voice)[: 8 * RATE])
        user.wait(lambda player=player: player.poll() is not None)
        user.wait(lambda expected=expected: expected in shown)
        user.sees_speaking("Listening…")
        assert not ({"Linda", "John"} - {expected}) & set(shown)
