# Stands in for systemctl and launchctl. Its files are beside it: `calls`, `pid`, `enabled`, `loaded`, `leaving`,
# and `refuse`, which holds a verb that is to fail. As under launchd, a job gets 256 files, and outlasts `bootout`.
here=${0%/*}
[ "$1" = --user ] && shift
echo "$1" >> "$here/calls"
if grep -qsx "$1" "$here/refuse"; then
    echo "Failed to connect to bus" >&2
    exit 1
fi

# Takes shell words: the variables, then the program.
launch() {
    eval "env -i HOME=\"\$HOME\" $1 < /dev/null > /dev/null 2>&1 &"
    echo $! > "$here/pid"
}

unit=$HOME/.config/systemd/user/tacitd.service
plist=$HOME/Library/LaunchAgents/local.tacit.tacitd.plist
case $1 in
    daemon-reload | reset-failed) ;;
    enable) touch "$here/enabled" ;;
    disable) rm -f "$here/enabled" ;;
    is-enabled) [ -e "$here/enabled" ] ;;
    show) echo "MainPID=$(cat "$here/pid" 2> /dev/null || echo 0)" ;;
    print) [ -e "$here/loaded" ] && printf '\tpid = %s\n' "$(cat "$here/pid" 2> /dev/null)" ;;
    start) launch "$({ sed -n 's/^Environment=//p' "$unit"; sed -n 's/^ExecStart=//p' "$unit"; } | tr '\n' ' ')" ;;
    bootstrap | kickstart)
        [ "$1" = bootstrap ] && [ -e "$here/loaded" ] && exit 5
        [ -e "$here/leaving" ] && exit 37
        touch "$here/loaded"
        ulimit -Sn 256
        launch "$(awk -F '[<>]' '
            /^    <key>/ { name = $3 }
            /^    <string>/ { printf "\"%s=%s\" ", name, $3 }
            /<array>/ { program = $5 }
            END { printf "\"%s\"", program }' "$plist")"
        ;;
    stop | bootout)
        [ -e "$here/pid" ] && kill "$(cat "$here/pid")"
        rm -f "$here/pid"
        if [ "$1" = bootout ]; then
            touch "$here/leaving"
            (sleep 0.5 && rm -f "$here/leaving" "$here/loaded") > /dev/null 2>&1 &
        fi
        ;;
    *) exit 64 ;;
esac
