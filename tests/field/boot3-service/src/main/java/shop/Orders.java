package shop;

import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.stereotype.Service;

@Service
public class Orders {
    private final StringRedisTemplate counts;
    private final KafkaTemplate<String, String> events;
    private final JavaMailSender mail;

    public Orders(StringRedisTemplate counts, KafkaTemplate<String, String> events, JavaMailSender mail) {
        this.counts = counts;
        this.events = events;
        this.mail = mail;
    }

    public void place(String product) {
        counts.opsForValue().increment(product);
        events.send("orders", product);
        mail.send(message -> message.setText(product));
    }
}
