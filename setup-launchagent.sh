#!/usr/bin/env bash
# Runs Dayward at login on macOS, and starts it again if it stops.
# Usage: ./setup-launchagent.sh [--persona NAME] [install|restart|remove]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
usage="Usage: ./setup-launchagent.sh [--persona NAME] [install|restart|remove]"
fail() { echo "$1" >&2; exit 1; }

verb=install persona=
while [ $# -gt 0 ]; do
    case $1 in
    --persona) shift; persona=${1:-?} ;;
    --persona=*) persona=${1#*=}; persona=${persona:-?} ;;
    install | restart | remove | uninstall) verb=$1 ;;
    *) fail "$usage" ;;
    esac
    [ $# -eq 0 ] || shift
done
[[ $persona =~ ^[A-Za-z0-9_-]*$ ]] || fail "$usage"
label=app.dayward.bot${persona:+.$(printf %s "$persona" | tr '[:upper:]' '[:lower:]')}
domain=gui/$(id -u)
plist=$HOME/Library/LaunchAgents/$label.plist

command -v launchctl >/dev/null || fail "This needs macOS. On Linux use the systemd unit in docs/setup.md."

install() {
    mkdir -p "$(dirname "$plist")"
    "$root/run-bot.sh" ${persona:+"--persona=$persona"} launch-agent "$label" "$root/run-bot.sh" "$plist"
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

case $verb in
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
esac
