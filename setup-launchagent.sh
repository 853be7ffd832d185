#!/usr/bin/env bash
# Runs Dayward at login on macOS, and starts it again if it stops.
# Usage: ./setup-launchagent.sh [install|restart|remove]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
label=app.dayward.bot
domain=gui/$(id -u)
plist=$HOME/Library/LaunchAgents/$label.plist

fail() { echo "$1" >&2; exit 1; }
command -v launchctl >/dev/null || fail "This needs macOS. On Linux use the systemd unit in docs/setup.md."

install() {
    mkdir -p "$(dirname "$plist")"
    "$root/run-bot.sh" launch-agent "$label" "$root/run-bot.sh" "$plist"
    launchctl bootout "$domain/$label" 2>/dev/null || true
    # launchd refuses while the old instance is still unloading.
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        if launchctl bootstrap "$domain" "$plist" 2>/dev/null; then
            echo "Dayward is installed and starting. Send it /ping."
            return
        fi
        sleep 1
    done
    fail "launchd would not load $plist. Log in at the Mac's own screen, then try again."
}

case "${1:-install}" in
install) install ;;
restart)
    launchctl kickstart -k "$domain/$label" || fail "It is not installed. Run ./setup-launchagent.sh first."
    echo "Dayward is restarting."
    ;;
remove | uninstall)
    launchctl bootout "$domain/$label" 2>/dev/null || true
    rm -f "$plist"
    echo "The LaunchAgent is removed. Your data is untouched."
    ;;
*) fail "Usage: ./setup-launchagent.sh [install|restart|remove]" ;;
esac
