#!/bin/sh
# A gate, a verify or a hook that notes in the journal when it ran: check.sh KIND STAGE KEY CONDUCT [ONLY_FOR_KEY]
conduct=$4
[ -z "$5" ] || [ "$5" = "$3" ] || conduct=passes
[ ! -e "$JOURNAL/mended" ] || conduct=passes
seen="$JOURNAL/seen-$1-$2-$3"
status=0
case $conduct in
  fails) status=1 ;;
  'fails at first') [ -e "$seen" ] || status=1 ;;
  'passes only once') [ ! -e "$seen" ] || status=1 ;;
  # As another run would, it gives the state a higher serial.
  'writes the state') sed -i 's/"serial": *\([0-9]*\)/"serial": \10/' terraform.tfstate ;;
esac
: > "$seen"
read -r pid < "$JOURNAL/last-apply" && kill -0 "$pid" 2> /dev/null && conduct='during an apply'
echo "check|$1|$2|$3|$status|$conduct" >> "$JOURNAL/entries"
exit $status
