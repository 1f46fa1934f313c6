// Minimal is the least that a Lambda function with the approval function's AWS clients can be.
// The benchmark compares their starts.
package main

import (
	"context"
	"log"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	invoke "github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
)

func main() {
	cfg, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	table, bucket, parameters, functions := dynamodb.NewFromConfig(cfg), s3.NewFromConfig(cfg), ssm.NewFromConfig(cfg), invoke.NewFromConfig(cfg)
	lambda.Start(func() []string {
		return []string{table.Options().Region, bucket.Options().Region, parameters.Options().Region, functions.Options().Region}
	})
}
