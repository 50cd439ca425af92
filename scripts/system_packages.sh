# What Debian and Ubuntu need beside Python. Source this file from bash.
# shellcheck shell=bash disable=SC2034

AUDIO_PACKAGES=(libportaudio2 libasound2-plugins libpulse0)
APP_PACKAGES=(
    "${AUDIO_PACKAGES[@]}" fontconfig libdbus-1-3 libegl1 libgl1 libglib2.0-0 libxkbcommon-x11-0
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-sync1 libxcb-xfixes0 libx11-xcb1
)
TEST_PACKAGES=(ffmpeg xauth xvfb)
# For build machines only: on a desktop, PulseAudio would compete with the user's own sound server.
VIRTUAL_MIC_PACKAGES=(pulseaudio pulseaudio-utils xdotool)

# Installs the packages that are missing. Does nothing on other systems.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package states missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        # Newer releases add "t64" to some libraries' names.
        states=$(dpkg-query --show --showformat='${Status};' "$package" "${package}t64" 2>/dev/null || true)
        [[ $states == *"ok installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing system packages: ${missing[*]}" >&2
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2 || true # one dead source need not stop the rest
    "${apt[@]}" install --yes --no-remove --no-install-recommends "${missing[@]}" >&2
}
