# Types each line into an interactive shell that has iflame's completion, presses Tab, and prints what the line became.
#
# Usage: zsh press_tab.zsh bash|zsh FOLDER LINE...    where FOLDER holds the completion scripts
zmodload zsh/zpty
shell=$1 folder=$2
shift 2
export TERM=dumb HISTFILE=/dev/null INPUTRC=/dev/null

if [[ $shell == bash ]]; then
    mkdir -p data && ln -sfn $folder data/completions
    zpty terminal BASH_COMPLETION_USER_DIR=data bash --norc -i
    zpty -w terminal '. /usr/share/bash-completion/bash_completion'
else
    zpty terminal zsh -f -i
    zpty -w terminal "fpath=(${(q)folder} \$fpath); autoload compinit; compinit -u -D; bindkey -e; unsetopt automenu"
fi

# What is typed before the shell reads single keys would be taken a line at a time, so each line waits for a prompt.
zpty -w terminal 'PS1="rea""dy>"'
for line; do
    zpty -r terminal output '*ready>*'
    zpty -w terminal "$line"$'\t'"|' >>lines"$'\C-a'"echo '"
done
zpty -r terminal output '*ready>*'
zpty -d terminal
sed 's/ *|$//' lines
