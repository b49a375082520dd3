package shop;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;

@Configuration
public class SecurityConfiguration {
    @Bean
    SecurityWebFilterChain filters(ServerHttpSecurity http) {
        return http.authorizeExchange(it -> it.pathMatchers("/products").permitAll().anyExchange().denyAll()).build();
    }
}
