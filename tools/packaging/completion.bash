# shellcheck shell=bash
# Bash completion for flue, flue-mpi, flue-view and flue-bench. The commands, options and scenes are
# read from the programs' own output, so they are not listed here.

_flue() {
    local program=${1%-mpi} current=$2 previous=$3 # flue has the same options, and starts sooner
    local candidates=""
    local prefix="" # the part of the current word that is already complete

    # The options of flue depend on its command, so its help is asked for as `flue COMMAND --help`.
    local command=("$program")
    if [[ $program == *flue ]]; then
        command+=("${COMP_WORDS[1]}")
    fi

    if [[ $previous == --write ]]; then
        candidates="png png16 rgba exr npy vdb mesh particles vti mp4 gif flipbook none"
        local after_last_comma=${current##*,}
        prefix=${current%"$after_last_comma"}
    elif [[ $previous == --isa ]]; then
        candidates="baseline avx2 avx512 neon"
    elif [[ $previous == --pin ]]; then
        candidates="compact spread compact-smt spread-smt"
    elif [[ $1 == *flue-mpi && $COMP_CWORD == 1 ]]; then
        candidates=run
    elif [[ $program == *flue && $COMP_CWORD == 1 ]]; then
        candidates=$("$program" --help | awk '$1 == "flue" { print $2 }')
    elif [[ $current == -* ]]; then
        candidates=$("${command[@]}" --help | awk '$1 ~ /^--/ { print $1 }')
    elif [[ ${command[*]} =~ (view|run|check|scenes)$ ]]; then
        # This word is a scene, unless the previous word is an option that takes a value. The help
        # shows such an option with a word in capitals after it, as in "--out DIR".
        if [[ $("${command[@]}" --help) != *"  $previous "[[:upper:]]* ]]; then
            candidates=$("${program%-view}" scenes | awk '{ print $1 }')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$candidates" -- "${current#"$prefix"}")
}

# With no candidates, -o default completes the names of files.
complete -o default -F _flue flue flue-mpi flue-view flue-bench
