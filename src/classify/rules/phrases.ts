import { anyWording } from './rule.js';

/** The service asks for a retry after a wait. "Fix this and try again" does not match. */
export const TRY_LATER = anyWording(
  /(?<!and |then )\b(?:re-?)?try(?:ing)?(?: (?:\w{1,12}ing |to \w{1,12} )?(?:the|your|this) \w{1,12}| (?:operation|request))?(?: again)? (?:later|shortly|at a later|(?:in|after) (?:some ?time|a (?:few|while|moment|short|couple|minute)|(?:\d{1,6}|<name>) (?:sec|min)))/,
  /\bretry(?:ing)? with (?:an? )?(?:exponential )?back ?off|\bwait briefly/,
  /\bwait (?:for )?(?:a (?:few|couple of) \w{1,10}|a (?:while|moment|minute)|some ?time|\d{1,4} (?:sec|min)\w{0,5}),? (?:and|then|before) (?:then )?(?:re)?try/,
  /\bwait (?:for|until|till) [^.]{1,100} (?:complete|finish)|\b(?:retry|try again) (?:after|once|when) [^.]{1,100} (?:complete|finish)/,
);
export const TRY_AGAIN = anyWording(
  TRY_LATER,
  /\. Please (?:retry|try again)(?: (?:the|your) \w{1,12})?\.|\. Please try (?:the|your) \w{1,12} again\./,
);

/** What stands before the name of a state, as in "Current Server State = ". */
export const CURRENT_STATE = '\\bcurrent (?:\\w{1,20} ){0,2}(?:provisioning)?(?:state|status)(?: is:?|:| =) ';

/** The request is at fault, whatever status or polite advice comes with it. */
export const REFUSED = anyWording(
  /must be (?:set|specified|between|one of|unique)|can only (?:be|contain)|cannot be (?:set|specified|empty|null|changed)/,
  /(?:is|are) (?:not (?:supported|valid|a valid)|invalid)|is already (?:linked|associated|attached)/,
  /does not have (?:\w{1,20} ){0,2}(?:permission|access|authorization)|is not authorized to/,
  /can ?not be (?:modified|updated) (?:after|once)|does not meet [^.]{0,60}requirements|disallowed by policy/,
  /Error converting value|(?:could not|cannot|unable to) deserialize|already exists\b/,
);

/** Someone has to act first, so the "try again" that follows is no promise. */
export const ACT_FIRST = anyWording(
  REFUSED,
  /(?:\bplease|\byou (?:must|need to)|\.) (?:first )?(?:delete|remove|detach|disassociate|unlink|renew|upgrade|enable|disable|grant|register|correct|fix|choose|specify) /,
  /\b(?:is|are) (?:still |currently )?(?:being used|in use|referenced) by (?!another (?:operation|process|request))/,
);

export const NOT_FOUND =
  /(?:was|is|were|>) not found|(?:could ?not|can ?not|couldn't) (?:be found|find)|(?:does|do)(?: not|n't) ?exist|(?<!command )Not ?Found\b|unable to (?:find|locate)|(?:status|StatusCode=|RESPONSE) ?404\b/i;

export const IN_USE = anyWording(
  /InUse|\bin use\b|(?:is|are|being|still) (?:used|referenced) by|is (?:already |still )?attached to|is (?:still )?allocated to/,
  /nested resources|still contains|can ?not (?:be )?deleted?\b[^.]{0,200}\b(?:associated|assigned|linked|references?|contains)\b/,
);

/** Someone lacks a permission: Terraform's own identity, or one that the resource acts as. */
export const DENIED = anyWording(
  /\b(?:not|un) ?authori[sz]ed|\bforbidden\b|access ?(?:is |was )?denied|\bdenied access|insufficient (?:privileges|permissions|access)/,
  /(?:\b(?:not|n't) (?:have|has|been granted)|\bha(?:s|ve) no|\blacks?|\bmissing|\bwithout) (?:\S{1,60} ){0,5}(?:permissions?|privileges?|access|rights|role)\b/,
  /(?:can ?not|could ?not|unable to|failed to|not able to) (?:access|authenticate|authorize)|permissions? (?:is |are )?(?:denied|missing|required)/,
);

export const TAKEN =
  /already ?(?:exist|taken|in ?use|used)|(?<!not |n't )exists\b|\btaken\b|name.{0,100}(?:not ?(?:available|unique)|unavailable|in ?use|reserved)|duplicate|needs to be imported/i;
