# shellcheck shell=bash
# Completion for flue, flue-view and flue-bench. It asks the programs, so it is never out of date.

_flue() {
    local words="" asked=("$1")
    [[ $1 == *flue ]] && asked+=("${COMP_WORDS[1]}")
    if [[ $3 == --write ]]; then
        words="png png16 npy vdb vti mp4 gif flipbook none"
    elif [[ $3 == --isa ]]; then
        words="baseline avx2 avx512 neon"
    elif [[ $1 == *flue && $COMP_CWORD == 1 ]]; then
        words=$("$1" --help | awk '$1 == "flue" { print $2 }')
    elif [[ $2 == -* ]]; then
        words=$("${asked[@]}" --help | awk '$1 ~ /^--/ { print $1 }')
    elif [[ $3 != --* && $1 != *bench ]]; then
        words=$("${1%-view}" scenes | awk '{ print $1 }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

complete -o default -F _flue flue flue-view flue-bench
