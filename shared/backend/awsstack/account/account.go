// Package account asks AWS about a stack's alarm subscribers and schedule. It only reads, with
// sns:ListSubscriptionsByTopic and scheduler:ListSchedules.
package account

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/scheduler"
	"github.com/aws/aws-sdk-go-v2/service/scheduler/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/saturday/saturday/shared/config/stack"
)

// Account is where one stack is deployed.
type Account struct {
	AWS     aws.Config
	Outputs stack.Outputs
}

// Subscribers lists who receives the alarms, and who has yet to confirm.
func (a Account) Subscribers(ctx context.Context) (confirmed, pending []string, err error) {
	pages := sns.NewListSubscriptionsByTopicPaginator(sns.NewFromConfig(a.AWS), &sns.ListSubscriptionsByTopicInput{TopicArn: &a.Outputs.Alarms})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, nil, fmt.Errorf("list the subscribers of %s: %w", a.Outputs.Alarms, err)
		}
		for _, s := range page.Subscriptions {
			who := aws.ToString(s.Endpoint)
			if protocol := aws.ToString(s.Protocol); protocol != "email" {
				who = "a subscriber by " + protocol // a webhook's address is a credential
			}
			if id := aws.ToString(s.SubscriptionArn); arn.IsARN(id) {
				confirmed = append(confirmed, who)
			} else if id != "Deleted" {
				pending = append(pending, who)
			}
		}
	}
	return confirmed, pending, nil
}

// Scheduled reports whether a schedule that is enabled calls the researcher.
func (a Account) Scheduled(ctx context.Context) (bool, error) {
	for pages := scheduler.NewListSchedulesPaginator(scheduler.NewFromConfig(a.AWS), nil); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return false, fmt.Errorf("list the schedules: %w", err)
		}
		for _, s := range page.Schedules {
			if s.State == types.ScheduleStateEnabled && s.Target != nil && strings.HasSuffix(aws.ToString(s.Target.Arn), ":function:"+a.Outputs.Researcher) {
				return true, nil
			}
		}
	}
	return false, nil
}
