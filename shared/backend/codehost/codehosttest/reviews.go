package codehosttest

import (
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// Stranger is the one author who is no collaborator. An author whose name ends in "[bot]" is a bot.
const Stranger = "stranger"

// remark is a review, a comment on a line, or a comment in the conversation.
type remark struct {
	ID          int64     `json:"id"`
	User        user      `json:"user"`
	Association string    `json:"author_association"`
	Body        string    `json:"body"`
	URL         string    `json:"html_url"`
	Path        string    `json:"path,omitempty"`
	ReplyTo     int64     `json:"in_reply_to_id,omitempty"`
	State       string    `json:"state,omitempty"`
	Commit      string    `json:"commit_id,omitempty"`
	Created     time.Time `json:"created_at,omitzero"`
	Submitted   time.Time `json:"submitted_at,omitzero"`
}

func (r *Repo) newRemark(t *thread, author, body string) remark {
	said := remark{ID: r.hub.nextID(), User: user{author, "User"}, Association: "COLLABORATOR", Body: body, Created: r.hub.now()}
	said.URL = fmt.Sprintf("%s#remark-%d", t.URL, said.ID)
	if strings.HasSuffix(author, "[bot]") {
		said.User.Type, said.Association = "Bot", "NONE"
	} else if author == Stranger {
		said.Association = "NONE"
	}
	return said
}

// Review submits a review of a pull request's head.
func (r *Repo) Review(number int, author string, state codehost.ReviewState, body string) {
	r.act(number, func(t *thread) {
		review := r.newRemark(t, author, body)
		review.State, review.Commit = strings.ToUpper(string(state)), t.Pull.head
		review.Created, review.Submitted = time.Time{}, review.Created
		t.Pull.reviews = append(t.Pull.reviews, review)
	})
}

// Comment comments on a file of a pull request, or in its conversation if path is "".
func (r *Repo) Comment(number int, author, path, body string) {
	r.act(number, func(t *thread) {
		said := r.newRemark(t, author, body)
		if said.Path = path; path == "" {
			t.Pull.conversation = append(t.Pull.conversation, said)
		} else {
			t.Pull.onLines = append(t.Pull.onLines, said)
		}
	})
}

// Reply answers the latest comment on a file of a pull request.
func (r *Repo) Reply(number int, author, body string) {
	r.act(number, func(t *thread) {
		said, last := r.newRemark(t, author, body), t.Pull.onLines[len(t.Pull.onLines)-1]
		said.Path, said.ReplyTo = last.Path, last.ID
		t.Pull.onLines = append(t.Pull.onLines, said)
	})
}

func (r *Repo) createComment(c call, t *thread) reply {
	ask, ok := decode[remark](c)
	if !ok || ask.Body == "" || !acceptable(t.Title, ask.Body) {
		return invalid("Validation Failed")
	}
	author := "owner"
	if c.asApp {
		author = appSlug + "[bot]"
	}
	said := r.newRemark(t, author, ask.Body)
	t.Pull.conversation = append(t.Pull.conversation, said)
	return created(said)
}

func (r *Repo) listConversation(c call, t *thread) reply { return found(page(c, t.Pull.conversation)) }
func (r *Repo) listReviews(c call, t *thread) reply      { return found(page(c, t.Pull.reviews)) }
func (r *Repo) listLineComments(c call, t *thread) reply { return found(page(c, t.Pull.onLines)) }
