#!/bin/sh
# Stands where `terraform` does, and notes each plan and apply in the journal. azstage sends an apply's output to
# a file, so a second link to that file keeps what Terraform itself said.
case $1 in
  plan) echo "plan|$*" >> "$JOURNAL/entries" ;;
  apply)
    echo "apply|$$" >> "$JOURNAL/entries"
    echo $$ > "$JOURNAL/last-apply"
    ln -L "/proc/$$/fd/1" "$JOURNAL/$$" || exit 1
    ;;
esac
exec "$RECORDER_BINARY" "$@"
