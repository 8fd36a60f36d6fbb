# Announces a step, with the time since the script began.
step() {
    printf '\n== %s (%d s)\n' "$1" "$SECONDS"
}
