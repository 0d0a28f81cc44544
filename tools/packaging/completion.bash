# shellcheck shell=bash
# Completion for flue, flue-view and flue-bench. It asks the programs for options and scenes.

_flue() {
    local words="" before="" asked=("$1")
    [[ $1 == *flue ]] && asked+=("${COMP_WORDS[1]}")
    if [[ $3 == --write ]]; then
        words="png png16 npy vdb vti mp4 gif flipbook none"
        before=${2%"${2##*,}"}
    elif [[ $3 == --isa ]]; then
        words="baseline avx2 avx512 neon"
    elif [[ $3 == --pin ]]; then
        words="compact spread compact-smt spread-smt"
    elif [[ $1 == *flue && $COMP_CWORD == 1 ]]; then
        words=$("$1" --help | awk '$1 == "flue" { print $2 }')
    elif [[ $2 == -* ]]; then
        words=$("${asked[@]}" --help | awk '$1 ~ /^--/ { print $1 }')
    elif [[ ${asked[*]} =~ (view|run|check|scenes)$ ]] &&
        [[ $("${asked[@]}" --help) != *"  $3 "[[:upper:]]* ]]; then # not an option's value
        words=$("${1%-view}" scenes | awk '{ print $1 }')
    fi
    mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "${2#"$before"}")
}

complete -o default -F _flue flue flue-view flue-bench
