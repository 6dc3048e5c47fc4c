# shellcheck shell=bash
# Bash completion for tessera.

# One line for each option: its command, its name, and its value as --help shows it.
_tessera_options='@OPTIONS@'

# Completes the value of an option that --help shows as $1, such as FILE, N or on|off.
_tessera_value() {
    case $1 in
    FILE*) compopt -o default ;;
    DIR*) compopt -o dirnames ;;
    *)
        local choice choices
        IFS='|' read -ra choices <<<"$1"
        for choice in "${choices[@]}"; do
            [[ $choice =~ ^[a-z]+$ ]] && words+=("$choice")
        done
        ;;
    esac
}

_tessera() {
    local current=$2 previous=$3 words=() command option value
    # Bash cuts --option=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        mapfile -t words < <(cut -d ' ' -f 1 <<<"$_tessera_options" | uniq)
        words+=(--help --version)
    else
        local wanted=FILE
        while read -r command option value; do
            [[ $command == "${COMP_WORDS[1]}" ]] || continue
            if [[ $option == "$previous" && $value ]]; then
                words=() wanted=$value
                break
            fi
            [[ $current == -* ]] && words+=("$option") wanted=
        done <<<"$_tessera_options"
        _tessera_value "$wanted"
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words[*]}" -- "$current")
}

complete -F _tessera tessera
