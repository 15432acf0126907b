package redact

import (
	"strings"
	"testing"
)

// In each text, «…» marks what must be hidden. All else must stay.
var samples = []string{
	`psql postgres://app:«s3cr3t»@db/x -c 'select 1'`,
	`psql postgres://app:«p@ss»@db/x mysql://app:«p/w»@db/x`,
	`redis-cli -u redis://:«s3cr3t»@cache:6379`,
	`git clone https://«0123456789abcdef0123456789»@example.org/r.git`,
	`git clone ssh://git@example.org:22/r.git https://example.org:8080/@scope/x`,
	`curl 'https://example.org/?a=1&access_token=«abc»&b=2'`,
	`curl -X POST https://hooks.slack.com/services/«T0/B0/xyz» -d x`,
	`curl -H "Authorization: Bearer «abc def»" -H 'X-Api-Key: «k»' -H 'Accept: text/plain' x`,
	`curl -H "Authorization: Bearer $TOKEN" -H "Cookie: «a=1; b=2»" x`,
	`curl -u me:«pw» x; curl -fsSu 'me:«p;w»' x; curl --user=me:«pw» x; curl -u me x:1`,
	`curl -d '{"user": "me", "password": "«a b»", "n": 1}' x`,
	`curl -d "{\"apiKey\":\"«abc»\"}" x`,
	`PGPASSWORD=«pw» psql; export AWS_SECRET_ACCESS_KEY="«a b\"c»" MYSQL_PWD='«$x»'`,
	`SECRET_KEY_BASE=«abc» DB_PASS=«x» rails s`,
	`TOKEN=$(cat /run/token) PASSWORD="$OTHER" KEY_FILE=a TOKEN_FILE=/run/t run`,
	`PASSWORD="«${A}tail»" run`,
	`docker run -e "DB_PASSWORD=«a&b»" -p 80:80 -u 1:1 app`,
	`ssh db "TOKEN=«abc» rm -rf /srv/app"`,
	`tool --password «pw» --token=«abc» --api-key '«a b»' --password-stdin x --token-file f --secret --verbose`,
	`mysql -u root -p«pw» shop; mysql -p shop; mkdir -p shop`,
	`sshpass -p «pw» ssh -p 22 db`,
	`htpasswd -bc users ann «pw»; htpasswd -nb ann '«p w»' | tee x; htpasswd -c users ann`,
	`sqlplus -s app/«pw»@db @jobs/a.sql; sqlplus / as sysdba; sqlplus app@db @jobs/a.sql`,
	`docker login -u me -p «pw» reg; redis-cli -a «pw» ping; ssh-keygen -N '«a b»' -f k`,
	`echo «pw» | sudo -S id; echo «'me:pw'» | chpasswd; echo hello | sudo tee f`,
	`psql -c "ALTER USER a PASSWORD '«pw»'"; mysql -e "CREATE USER a IDENTIFIED BY '«pw»'"`,
	`aws configure set aws_secret_access_key «abc»`,
	`openssl enc -pass «pass:pw» -passin pass:«pw» -in f`,
	`kubectl create secret generic s --from-literal=password=«pw»`,
	`kubectl create secret generic s --from-literal=db=«pw» --from-literal 'b=«x»'; kubectl create configmap c --from-literal=db=shop`,
	`gh secret set DB --body «pw»; gh pr create --body hello; npm config set //r/:_authToken «abc»`,
	"cat > c.yml <<EOF\npassword: «pw»\nhost: db\nEOF",
	"printf '-----BEGIN OPENSSH PRIVATE KEY-----«\nAAAA\n»-----END OPENSSH PRIVATE KEY-----' > k",
	`use «ghp_` + `0123456789abcdefghij» «AKIA` + `0123456789ABCDEF» «sk-` + `proj-0123456789abcdef» «eyJhbGciOi.eyJzdWIiOi.c2ln»`,
	`cast send --private-key «abc» «0x` + strings.Repeat("ab", 32) + `»`,
	`grep -rn password src; cat /etc/passwd; vault token lookup; sort --key 2; git commit -m "Fix the token parser"`,
	`grep 'password=' f; rm a; grep "my token=" f; rm "b"; grep "a secret=";rm c`,
	`npm_config_offline=true npm ci; max_tokens=100 PWD=/srv x; echo "${TOKEN:-none}"; scp secrets.example.org:/a/b .`,
}

func TestHide(t *testing.T) {
	for _, sample := range samples {
		var text, want strings.Builder
		for i, part := range strings.Split(strings.ReplaceAll(sample, "»", "«"), "«") {
			if text.WriteString(part); i%2 == 1 {
				part = Mask
			}
			want.WriteString(part)
		}
		if got := Hide(text.String()); got != want.String() {
			t.Errorf("\n got %s\nwant %s", got, want.String())
		}
	}
}

func TestHideDerived(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", "from-the-environment")
	var secrets Secrets
	secrets.Hide("PASSWORD=from-the-command tool $PASSWORD $DEPLOY_TOKEN")
	if got := secrets.HideDerived("sends from-the-command and from-the-environment"); got != "sends "+Mask+" and "+Mask {
		t.Errorf("got %s", got)
	}
}

// FuzzHide requires that nothing before it lets a token through.
func FuzzHide(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	const token = "glpat-" + "0123456789abcdefghij"
	f.Fuzz(func(t *testing.T, text string) {
		Hide(text)
		if got := Hide(text + " ; " + token); strings.HasSuffix(got, token) {
			t.Errorf("got %q", got)
		}
	})
}
