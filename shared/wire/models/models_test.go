package models_test

import (
	"testing"

	"github.com/saturday/saturday/shared/model"
	"github.com/saturday/saturday/shared/model/modeltest"
	"github.com/saturday/saturday/shared/wire/models"
)

func TestACallIsReadAndSentBack(t *testing.T) {
	server := modeltest.Serve(t, func(model.Request) modeltest.Turn {
		return modeltest.Turn{Calls: []model.Call{{Name: "read", Arguments: `{"path":"a"}`}}}
	})
	choice, err := models.Choose(t.Context(), models.Spec{Name: "compatible/local", URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	request := model.Request{Messages: []model.Message{{Role: model.User, Text: "go"}}}
	for range 2 {
		reply, err := choice.Model.Reply(t.Context(), request)
		if err != nil || reply.Stop != model.Called {
			t.Fatalf("%+v, %v", reply, err)
		}
		request.Messages = append(request.Messages, reply.Message, model.Message{Role: model.User, Results: []model.Result{{CallID: reply.Message.Calls[0].ID}}})
	}
}
