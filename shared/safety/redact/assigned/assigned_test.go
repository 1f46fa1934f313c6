package assigned_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/safety/redact/assigned"
)

// forms are the places where configuration and code put a secret. § stands for it.
var forms = []string{
	"DB_PASSWORD=§", "export PGPASSWORD=§ # local", "DB_PASS=§ ./run", `export API_KEY="§"`, "ENV DB_PASSWORD §", "ENV A=1 DB_PASSWORD=§", "ARG NPM_SECRET=§",
	"docker run -e MYSQL_ROOT_PASSWORD=§ mysql", "run --password=§ -v", "java -Ddb.password=§ App", "curl -u admin:§ host", "mysql -u root -p§ shop",
	"db:\n  password: §\n  port: 1", "env:\n  - POSTGRES_PASSWORD=§", `  - "DB_PASSWORD=§"`, "password: '§'", "password: |\n  §\nuser: a",
	"- name: DB_PASSWORD\n  value: §", `{"name": "DB_PASSWORD", "value": "§"}`, "pw: ${DB_PASSWORD:-§}",
	"[db]\npassword = §\nuser = a", `client_secret = "§"`, `password = """§"""`, "spring.datasource.password=§", "# password: §", "requirepass §",
	`{"user":"a","password":"§"}`, `"{\"password\": \"§\"}"`, `"apiKey": "§",`,
	"<password>§</password>", "<db:Password type=\"plain\">\n  §\n</db:Password>", "<password><![CDATA[§]]></password>", `<user password="§"/>`,
	`<add key="SmtpPassword" value="§" />`, `<property name="connection.password">§</property>`, "<key>Password</key>\n<string>§</string>",
	"postgres://app:§@db/app", "redis://:§@cache", `"Server=db;User Id=sa;Password=§;Encrypt=true"`, `"host=db password=§ dbname=a"`, `"root:§@tcp(db)/a"`,
	`DB_PASSWORD = "§"`, `SECRET_KEY = '§'`, `connect(user="a", password="§")`, `password: str = "§"`, "SECRET_KEY = (\n    \"§\"\n)", `'PASSWORD': '§',`,
	`app.config["SECRET_KEY"] = "§"`, `os.getenv("DB_PASSWORD", "§")`, `process.env.JWT_SECRET || '§'`, `define('DB_PASSWORD', '§');`, `'password' => '§',`,
	`const dbPassword string = "§"`, "jwtSecret := []byte(`§`)", `ds.setPassword("§");`, `char password[] = "§";`, `#define WIFI_PASSWORD "§"`,
	`const API_KEY: &str = "§";`, `if password == "§":`, `storePassword "§"`, "variable \"db_password\" {\n  default = \"§\"\n}",
	"CREATE USER a IDENTIFIED BY '§';", "CREATE ROLE a WITH PASSWORD '§';", `requests.get(u, auth=("a", "§"))`, "# don't share\nPASSWORD_PROD = '§'",
}

func found(text string) (values []string) {
	for _, s := range assigned.Find(text) {
		values = append(values, text[s.Start:s.End])
	}
	return slices.Compact(values)
}

func TestEveryFormWithEveryKindOfPassword(t *testing.T) {
	for _, form := range forms {
		for _, secret := range []string{"x7#Kq!$2m^Vb", "swordfish", "Summer2024!", "hunter2", "SuperSecret123", "p@ss/w0rd+x", "9f8a7b6c5d4e3f21", "$ecr3t&*(-_=+)k"} {
			for _, end := range []string{"", "\r\n"} {
				if text := strings.ReplaceAll(form, "§", secret) + end; !slices.Equal(found(text), []string{secret}) {
					t.Errorf("%q: found %q", text, found(text))
				}
			}
		}
	}
}

func TestSecretsThatNeedTheirOwnForm(t *testing.T) {
	for text, want := range map[string]string{
		"passphrase: correct horse battery staple": "correct horse battery staple",
		`secret: 'keyboard cat',`:                  "keyboard cat",
		`password = "a\"b#c9"`:                     `a\"b#c9`,
		`STRIPE_KEY = "q8Zr2LmX0vTp"`:              "q8Zr2LmX0vTp",
		"Authorization: Bearer q8Zr2LmX0vTp":       "q8Zr2LmX0vTp",
		"jdbc:mysql://db/a?password=hunter2&ssl=1": "hunter2",
		"db: {user: a, password: x7#Kq!2m}":        "x7#Kq!2m",
		"run --password hunter2 -v":                "hunter2",
	} {
		if got := found(text); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: found %q", text, got)
		}
	}
}

func TestOrdinaryTextStaysReadable(t *testing.T) {
	for _, form := range forms {
		for _, standIn := range []string{"", "${DB_PASSWORD}", "$PASSWORD", "changeme", "your-password-here", "********", "test-password"} {
			if text := strings.ReplaceAll(form, "§", standIn); found(text) != nil {
				t.Errorf("%q: found %q", text, found(text))
			}
		}
	}
	for _, text := range []string{
		"let privateKey: P256.Signing.PrivateKey", "password: string;", "password: Optional[str] = None", "    password: SecretStr", "Password string `json:\"password\"`",
		`password = os.environ["DB_PASSWORD"]`, `password = getpass("Your password: ")`, "password = settings.db.password", "self.password = given",
		"def f(given):\n    password = given", "connect(password=given, user=u)", "connect(\n    password=given\n)", "Password: given,", "password = hash_sha256(x)",
		`password: "{{ vault_db }}"`, "password: ${{ secrets.DB }}", "password: !Ref DbPassword", "password: *shared", "PASSWORD=$(cat /run/x)", `api_key = "<your key>"`,
		"password_file: /run/secrets/db", `token_url = "https://a.test/oauth2/token"`, "min_password_length = 12", `PASSWORD_REGEX = "^[a-z0-9]{8,}$"`,
		`"password": "Enter your password"`, `"password": "Contraseña"`, `PASSWORD = "password"`, `API_KEY = "X-Api-Key"`, `fields = ["password", "email"]`,
		`log("password: " + p + " was given")`, `url += "&password=" + p + "&user=a"`, `Sprintf("password=%s host=%s", p, h)`, `type = hidden ? "password" : "search"`,
		`token = "identifier"`, `key: "eu-west-1/a"`, `cacheKey = "a1b2c3d4e5"`, "password:\n  type: string", "secret:\n  secretName: tls", "password: the one to log in with",
		"<label for=\"password\">Password</label>", "http://host:8080/a@b", "postgres://user:password@db", "credentials: 'include'", "PASSWORD=\nUSER=a",
		`--password="$$(cat /run/x)"`, `"auth-token": "^4.0.0"`, "${DB_PASSWORD:+given}", "mysql://user@tcp(db)/a", `"WITH PASSWORD '" + given + "'"`, "Pass `self` first", "if password==given:",
	} {
		if got := found(text); got != nil {
			t.Errorf("%q: found %q", text, got)
		}
	}
}

func TestAnyTextGivesSpansInsideIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text string
		for range 3 {
			form := strings.ReplaceAll(forms[random.IntN(len(forms))], "§", "x7#é\xff2m")
			cut := random.IntN(len(form) + 1)
			text += []string{form[:cut], form[cut:], "\n", " "}[random.IntN(4)]
		}
		for _, s := range assigned.Find(text) {
			if s.Start < 0 || s.End <= s.Start || s.End > len(text) {
				t.Fatalf("%q: %v", text, s)
			}
		}
	}
}

// BenchmarkFind reads the text of the masker's benchmark, which names two secrets in every three lines.
func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("if token, err := client.Auth(ctx, apiKey); err != nil {\n\treturn fmt.Errorf(\"sign in: %w\", err)\n}\n", 500)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		assigned.Find(text)
	}
}
