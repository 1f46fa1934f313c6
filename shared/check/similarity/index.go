// Package similarity recognises a finding that was already reported or rejected, through rewording, moved lines and
// renamed files, without taking a different defect in the same place for it.
//
// An inverted index picks a few candidates, and each is then judged against the finding as a pair: on how much
// of either text the other covers, on the identifiers and kinds of defect they name, and on the code they quote.
// What is in doubt is a near miss, for a model to settle.
package similarity

import (
	"cmp"
	"math"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

const (
	maxNear = 3
	maxSame = 10
	// Beyond smallBatch known findings, Repeat adds crowdPenalty to the threshold each time that their number doubles.
	smallBatch   = 8
	crowdPenalty = 0.03
)

// Match is a known finding that resembles the one looked up.
type Match struct {
	ID string
	// Score runs from 0 to 1. It depends on the two findings alone.
	Score float64
	// Why continues a sentence about the finding, such as "quotes the same code".
	Why string
	// OtherCode is set if both quote code, and they share none of it.
	OtherCode bool
}

// Result holds the known finding that is the same, or else near misses, best first: up to three that quote the same
// code, and up to three others.
type Result struct {
	Same *Match
	// AlsoSame are the others that are the same, as when one piece of code was copied to several places.
	AlsoSame []Match
	Near     []Match
}

// Index holds the known findings of one repository. Match is safe for concurrent use, but not during Add.
type Index struct {
	lexicon  *lexicon
	readings map[string]reading // stemming is the slowest part of Add, and most words recur
	known    []profile
	byKey    map[string]string
	postings postings
}

// NewIndex returns an index of the known findings.
func NewIndex(known []finding.Finding) *Index {
	x := &Index{
		lexicon:  loadLexicon(),
		readings: map[string]reading{},
		known:    make([]profile, 0, len(known)),
		byKey:    map[string]string{},
		postings: postings{},
	}
	for _, f := range known {
		x.Add(f)
	}
	return x
}

// Add makes one more finding known.
func (x *Index) Add(f finding.Finding) {
	if _, taken := x.byKey[f.Key]; f.Key != "" && !taken {
		x.byKey[f.Key] = f.ID
	}
	p := x.profile(f, x.readAndCache)
	x.postings.add(len(x.known), p)
	x.known = append(x.known, p)
}

// Match looks f up among the known findings. Two findings with keys are the same exactly when their keys are.
func (x *Index) Match(f finding.Finding) Result { return x.match(f, sameScore) }

// Repeat is Match among findings that are mostly unrelated, such as one batch. Each is one more chance of a
// false match, so the more there are, the closer a text must be to count with no quoted code to go by.
func (x *Index) Repeat(f finding.Finding) Result {
	return x.match(f, sameScore+crowdPenalty*math.Log2(max(1, float64(len(x.known))/smallBatch)))
}

func (x *Index) match(f finding.Finding, textScore float64) Result {
	if id, ok := x.byKey[f.Key]; ok {
		return Result{Same: &Match{ID: id, Score: 1, Why: "has the same subject"}}
	}
	p := x.profile(f, x.read)
	found := map[likeness][]Match{}
	// Words from shared code count for little, so these would lose every place to texts that are merely alike.
	var nearSameCode []Match
	for _, i := range x.postings.shortlist(p, x.known) {
		r, where := judge(p, x.known[i]), relate(p.place, x.known[i].place)
		if r.likeness == same && r.score < textScore && where == unknown &&
			!slices.Equal(p.wording.sequence, x.known[i].wording.sequence) {
			r.likeness, r.why = near, "is worded alike, as one of many may be by chance"
		}
		m := Match{ID: x.known[i].id, Score: min(max(r.score, 0), 1), Why: r.why, OtherCode: where == otherCode || where == elsewhere}
		if r.likeness == near && where == sameCode {
			nearSameCode = append(nearSameCode, m)
		} else {
			found[r.likeness] = append(found[r.likeness], m)
		}
	}
	if len(found[same]) > 0 {
		all := best(found[same], maxSame)
		return Result{Same: &all[0], AlsoSame: all[1:]}
	}
	return Result{Near: best(append(best(nearSameCode, maxNear), best(found[near], maxNear)...), 2*maxNear)}
}

func best(matches []Match, n int) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches[:min(n, len(matches))]
}

func (x *Index) profile(f finding.Finding, read func(string) reading) profile {
	place := newPlace(f, read)
	return profile{id: f.ID, key: f.Key, place: place, wording: newWording(place.without(escape.Uncoloured(f.Text())), x.lexicon, read)}
}

func (x *Index) read(word string) reading {
	if r, ok := x.readings[word]; ok {
		return r
	}
	return x.lexicon.read(word)
}

func (x *Index) readAndCache(word string) reading {
	r, ok := x.readings[word]
	if !ok {
		r = x.lexicon.read(word)
		x.readings[word] = r
	}
	return r
}
